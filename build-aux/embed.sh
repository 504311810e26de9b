#!/bin/sh
# Prints a C file that holds the text of source files, as the table of src/jit/sources.h.
# Usage: embed.sh TOP_FOLDER [FILE ...]
set -eu
cd "$1"
shift

echo '#include "src/jit/sources.h"'
number=0
for file; do
  test -r "$file"
  echo "static const unsigned char text${number}[] = {"
  od -A n -v -t u1 "$file" | sed 's/[0-9][0-9]*/&,/g'
  echo '0};'
  number=$((number + 1))
done

echo 'const ss_embedded_file ss_embedded[] = {'
number=0
for file; do
  echo "{\"$file\", (const char *)text$number},"
  number=$((number + 1))
done
echo '{0, 0}};'

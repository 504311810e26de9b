# shellcheck shell=sh
# Writes Paje files as StarPU does, and checks charts. It follows cli.sh.

# define KIND NUMBER FIELD...
define() {
  echo "%EventDef Paje$1 $2"
  shift 2
  printf '%%\t%s\tstring\n' "$@"
  echo "%EndEventDef"
}

# The header, and then the events on standard input, with | for a tab.
paje() {
  define DefineEntityValue 6 Alias Type Name Color
  define CreateContainer 7 Time Alias Type Container Name
  define DestroyContainer 8 Time Name Type
  define NewEvent 9 Time Type Container Value
  define SetState 10 Time Container Type Value
  define SetVariable 13 Time Container Type Value
  define SetState 20 Time Container Type Value Size GFlop
  define StartLink 23 Time Type Container Value StartContainer Key
  echo '6    B    WS    Overhead    ".5 .18 .0"'
  tr '|' '\t'
}

# check_chart NAME FILE EXPRESSION: it is XML with these `texts` and `bars`, for which that holds.
check_chart() {
  if ! command -v python3 >/dev/null; then
    skip "$1" "no python3"
    return
  fi
  check "$1" python3 -I -S -c '
import os, sys, xml.etree.ElementTree as xml
root, space = xml.parse(sys.argv[1]).getroot(), "{http://www.w3.org/2000/svg}"
texts = [text.text for text in root.iter(space + "text")]
bars = [bar.attrib for bar in root.iter(space + "rect")]
size = os.path.getsize(sys.argv[1])
sys.exit(not eval("(" + sys.argv[2] + ")"))' "$2" "$3"
}

# For check_json: the rows of the summary by name, and equality up to rounding.
# check_trace NAME EXPRESSION
check_trace() {
  check_json "$1" "(lambda t, c, near: ($2))(r['trace'],
    {row['name']: row for row in r['trace']['codelets']}, lambda a, b: abs(a - b) <= 1e-6 * abs(b))"
}

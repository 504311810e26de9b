/* Runs the fuzz targets on their seeds, and on each seed cut short or with a byte changed.
 * Given a folder, it writes the seeds into its subfolders instead. */
#include "tests/fuzz/targets.h"
#include "tests/fuzz/texts.h"
#include "tests/mesh/files.h"

#include <zlib.h>

enum { LONGEST = 1 << 16, TRIALS = 40 };

static const char *folder;

static void replay(const char *target, const char *name, const char *data, size_t size) {
  static char changed[LONGEST];
  static const char bytes[] = "09-+.e \n$(\377";
  fuzz_target *run = fuzz_find(target);
  const bool accepted = run(data, size);
  int refused = 0;
  for (int trial = 0; trial < TRIALS; trial++) {
    memcpy(changed, data, size);
    changed[draw((int)size)] = bytes[draw(sizeof bytes)];
    refused += !run(changed, size) + !run(data, size * trial / TRIALS);
  }
  tap_ok(accepted && refused > 0, "%s, %s: accepted; %d of %d damaged copies are refused", target,
         name, refused, 2 * TRIALS);
}

static void offer(const char *target, const char *name, const char *data, size_t size) {
  static int serial;
  if (!folder) {
    replay(target, name, data, size);
    return;
  }
  char path[4096];
  snprintf(path, sizeof path, "%s/%s/seed-%d", folder, target, serial++);
  FILE *file = fopen(path, "wb");
  tap_ok(file && (fwrite(data, 1, size, file) == size) + (fclose(file) == 0) == 2, "%s", path);
}

/* At level 0 the text stays readable, so that a mutation means something. */
static void offer_compressed(const char *target, const char *data, size_t size, int level) {
  static char packed[LONGEST];
  z_stream stream = {.next_in = (Bytef *)data,
                     .avail_in = (uInt)size,
                     .next_out = (Bytef *)packed,
                     .avail_out = sizeof packed};
  deflateInit2(&stream, level, Z_DEFLATED, 16 + MAX_WBITS, 8, Z_DEFAULT_STRATEGY);
  deflate(&stream, Z_FINISH);
  offer(target, "compressed", packed, stream.total_out);
  deflateEnd(&stream);
}

static void offer_meshes(void) {
  static char data[LONGEST];
  for (int k = 0; k < 2 * SS_LENGTH(recipes); k++) {
    recipe small = recipes[k / 2];
    small.side = small.simplex_type && small.cube_type ? 2 : 1;
    const dialect as = dialects[k % SS_LENGTH(dialects)];
    const char *path = write_sample(make_sample(small), as, 8);
    FILE *file = fopen(path, "rb");
    const size_t size = file ? fread(data, 1, sizeof data, file) : 1;
    if (file)
      fclose(file);
    remove(path);
    offer("gmsh", as.name, data, size);
    if (k < 4)
      offer_compressed("gmsh", data, size, k % 2 * 6);
  }
}

int main(int argc, char **argv) {
  folder = argc > 1 ? argv[1] : NULL;
  for (int k = 0; k < SS_LENGTH(texts); k++) {
    const char *target = texts[k].target, *text = texts[k].text;
    char name[32];
    snprintf(name, sizeof name, "text %d", k);
    offer(target, name, text, strlen(text));
    if (k % 3 == 0 && strcmp(target, "options") != 0)
      offer_compressed(target, text, strlen(text), k % 2 * 6);
  }
  offer_meshes();
  return tap_finish();
}

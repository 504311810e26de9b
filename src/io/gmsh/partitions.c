/* Tells one file of a split mesh from a whole mesh that is merely partitioned: the first has cells
 * of one partition only. Ghost cells belong to none. */
#include "src/io/gmsh/gmsh.h"

#include <inttypes.h>

void ss_gmsh_note_partition(ss_gmsh *file, int32_t dimension, int64_t partition) {
  ss_gmsh_owners *owners = &file->owners[dimension];
  owners->several |= owners->any && owners->partition != partition;
  owners->partition = partition;
  owners->any = true;
}

starsolve_status ss_gmsh_check_whole(const ss_gmsh *file) {
  const ss_gmsh_owners *owners = &file->owners[file->owners[3].any ? 3 : 2];
  if (owners->several || owners->partition <= 0 || file->partition_count == 1)
    return STARSOLVE_SUCCESS;
  return SS_ERROR(STARSOLVE_ERROR_UNSUPPORTED,
                  "%s: all cells are in partition %" PRId64
                  ", as in one file of a split mesh; save the whole mesh in one file, without "
                  "Gmsh's -part_split (Mesh.PartitionSplitMeshFiles) or without partitions",
                  file->stream.source.path, owners->partition);
}

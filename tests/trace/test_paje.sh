#!/bin/sh
# starsolve trace on Paje files whose totals are known. It needs neither FxT nor a converter.
# shellcheck source=tests/cli.sh
. "$(dirname "$0")/../cli.sh"
# shellcheck source=tests/trace/paje.sh
. "$(dirname "$0")/paje.sh"
starsolve=$(realpath "$starsolve")
cd "$scratch" || exit 1

# From 100 to 200 ms. Rank 0 has two cores, and rank 1 a GPU with two streams.
paje >"a run.paje" <<'END'
7|1|0_t1|T|0_mn0|0_T0
7|1|0_w0|W|0_t1|0_CPU0
7|1|0_w1|W|0_t1|0_CPU1
6|steps|WS|steps|"1.0 2.0 3.0"
6|team|WS|team|"221.0 221.0 221.0"
10|100|0_w0|WS|"steps"
20|100|0_w0|WS|"steps"|8|0.9
10|104|0_w1|WS|"team"
9|105|prog_event|0_p|"starsolve guest 1"
9|130|prog_event|0_p|"starsolve help 1 20000000 product"
10|140|0_w0|WS|"B"
9|141|prog_event|0_p|"starsolve fused 0 36000000"
9|141|prog_event|0_p|"starsolve step 0 30000000 60000000 16711680 product"
9|141|prog_event|0_p|"starsolve step 0 6000000 0 255 copy"
10|142|0_w1|WS|"B"
13|142|0_w1|gf|0.0
9|150|prog_event|0_p|"starsolve phase 0 50000000 solve"
9|160|prog_event|0_p|"starsolve sent 4000"
9|160|prog_event|0_p|"a note of the user's"
8|300|0_t1|T
7|1|1_t1|T|1_mn1|1_T0
7|1|1_w0|W|1_t1|1_CUDA0_0
7|1|1_w1|W|1_t1|1_CUDA0_1
6|<a> & "b"|WS|<a> & "b"|"0.0 128.0 0.0"
10|160|1_w0|WS|"<a> & "b""
20|160|1_w0|WS|"<a> & "b""|8|3.0
10|170|1_w1|WS|"<a> & "b""
20|170|1_w1|WS|"<a> & "b""|8|3.0
10|190|1_w0|WS|"B"
10|200|1_w1|WS|"B"
23|155|F|1_p|5000000000|1_mm0|com_1
23|120|PF|1_p|700|1_mm0|com_2
9|121|prog_event|1_p|"starsolve moved 20"
8|300|1_t1|T
23|110|MPIL|MPIroot|300|1_mpict|mpicom_0
END

run trace "a run.paje" --json --trace-dir="the results"
check_trace "time and rate of each codelet" 'r["status"] == "success" and near(t["seconds"], 0.1)
  and set(c) == {"product", "copy", "steps", "<a> & \"b\""} and t["calls"] == 4
  and near(c["product"]["seconds"], 0.03) and near(c["product"]["gflops"], 2)
  and near(c["product"]["help_seconds"], 0.02) and c["copy"]["gflops"] is None
  and near(c["steps"]["seconds"], 0.004) and c["steps"]["flops"] == 0
  and t["codelets"][0]["device"] == "cuda" and near(t["codelets"][0]["gflops"], 100)'
check_trace "a waiting guest is idle, and a GPU only while all its streams are" '
  [(w["rank"], w["name"], round(100 * w["idle"])) for w in t["workers"] + t["gpus"]] ==
  [(0, "CPU0", 60), (0, "CPU1", 80), (1, "CUDA0_0", 70), (1, "CUDA0_1", 70), (1, "CUDA0", 60)]'
check_trace "bytes of each rank" 't["bytes"] == {"moved": 5000000720, "sent": 4300}
  and t["ranks"] == [{"moved": 0, "sent": 4000}, {"moved": 5000000720, "sent": 300}]'
check_chart "the chart has lanes, escaped names and bars in place" "the results/gantt.svg" '
  {"0: CPU1", "1: CUDA0_1", "solve", "<a> & \"b\""} <= set(texts) and
  [round(float(b["width"]), -1) for b in bars if b["fill"] == "#ff0000"] == [300, 200, 10]'
check "the summary is left as text" grep -Eq '^product +cpu +1 +30 ms +20 ms .* 2\.00$' \
  "the results/summary.txt"

run trace "a run.paje" --json --trace-window=solve
check_trace "a phase as the window" 'near(t["seconds"], 0.05) and len(c) == 3
  and t["bytes"] == {"moved": 720, "sent": 300} and t["folder"] == "starsolve-trace"'
run trace "a run.paje" --json --trace-window=80:
check_trace "a span as the window, and a second folder" 'near(t["start"], 0.08) and len(c) == 1
  and near(t["codelets"][0]["flops"], 3e9) and t["folder"] == "starsolve-trace-2"'

# refused PATTERN ARGUMENT...
refused() {
  pattern=$1
  shift
  run trace "$@"
  check "refused: $*" says 2 err "$pattern"
}
mkdir mine empty
echo precious >mine/gantt.svg
refused 'mine is not empty' "a run.paje" --trace-dir=mine
check "the user's file is whole" grep -q precious mine/gantt.svg
refused 'no phase "factor"; it has solve' "a run.paje" --trace-window=factor
refused 'FROM below TO' "a run.paje" --trace-window=9:3
refused 'starts after' "a run.paje" --trace-window=900:
refused 'trace needs a command'
refused 'absent: cannot read' absent
refused 'empty holds no trace' empty
refused 'neither an FxT nor a Paje' mine/gantt.svg
refused 'must be given alone' "a run.paje" "a run.paje"
refused '--trace-dir=FOLDER' "a run.paje" --out=chart.svg
refused 'cannot make the folder' "a run.paje" --trace-dir=absent/below
check "a refusal leaves no folder" test ! -e starsolve-trace-3
run solve lap2d:3 --trace-dir=empty
check "the flags are only for trace" says 2 err 'applies only to trace'

sed '/^8.*1_t1/,$d' "a run.paje" >early
run trace early --json
check_trace "a trace that ends early fails, with what it has" '"cut off" in r["error"] and len(c) == 4'
printf '\357\273\277\n%s' "$(cat "a run.paje")" >saved
run trace saved --json
check_trace "a byte-order mark, a blank line and no final newline change nothing" 'len(c) == 4 and r["status"] == "success"'
printf '10\t20' | cat "a run.paje" - >torn
refused 'torn:[0-9]+: the trace is cut off' torn
sed 's/^10.190/10\tnan/' "a run.paje" >spoilt
refused "spoilt:$(grep -n nan spoilt | cut -d: -f1): the trace is damaged" spoilt
head -n 20 "a run.paje" >bare
refused 'has no worker' bare

LC_ALL=C sed "s/copy/$(printf 'c\001\377\357\277\276\303\251')/" "a run.paje" >bytes
run trace bytes --trace-dir=odd
check_chart "bytes that XML refuses are replaced" odd/gantt.svg '"c?????\xe9" in texts'

# Four workers, each busy half of the time: a quarter of that in one codelet, and the rest in another.
awk 'BEGIN {
  for (w = 0; w < 4; w++) print "7|0|w" w "|W|t|CPU" w
  print "6|a|WS|a|\"255 0 0\"\n6|b|WS|b|\"0 0 255\""
  for (k = 0; k < 50000; k++) for (w = 0; w < 4; w++)
    printf "10|%d|w%d|WS|%s\n10|%d|w%d|WS|B\n", 2 * k, w, k % 4 ? "b" : "a", 2 * k + 1, w
}' | paje >long
run trace long --json --trace-dir=many
check_trace "200,000 tasks are all counted" 'c["a"]["calls"] == 50000 and near(c["b"]["seconds"], 150)'
check_chart "their chart is small, and its colours are in proportion" many/gantt.svg 'size < 400000
  and 950 < sum(float(b["width"]) for b in bars if b["fill"] == "#ff0000") < 1100
  and {b["height"] for b in bars if b["fill"] == "#0000ff"} <= {"6", "7", "11"}'
finish

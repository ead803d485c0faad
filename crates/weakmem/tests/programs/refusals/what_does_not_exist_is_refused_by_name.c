// check --model mine.cat => refused "mine.cat"
// check --engine symbolic => refused "--engine"
// check --checkpoint saved --engine stateful => refused "--checkpoint is not supported by --engine stateful"
// check --cluster slurm --model lkmm => refused "--cluster is not supported under `lkmm`"
// check --cluster slurm --model sc --preemptions 1 => refused "--cluster is not supported with --preemptions"
// check --cluster manual --sample 10 => refused "--cluster is not supported with --sample"
// check --checkpoint-every 5 => refused "--checkpoint"
// check --jobs 0 => refused "--jobs"
// check --timeout soon => refused "--timeout"
// check --memory 5X => refused "--memory"
// check absent.c => refused "absent.c"
// check --clang /nonexistent/clang => refused "/nonexistent/clang"
// check --engine stateless --no-reductions --timeout 600.5 --memory 2G => ok 1
int main(void) { return 0; }

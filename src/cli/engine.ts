// V8's defaults buy speed with memory and compiler time, which pays only at many thousands of names.
import v8 from "node:v8";

const ALWAYS = [
  // The only WebAssembly is fetch's HTTP parser, and optimising that takes 15 MiB.
  "--no-wasm-dynamic-tiering --no-wasm-tier-up",
  // Node 24's second optimiser takes 10 MiB.
  "--no-maglev",
].join(" ");
/** With memory to spare, V8 would let the heap grow fourfold between collections. */
const FRUGAL = "--no-opt --no-parallel-scavenge --semi-space-growth-factor=1 --heap-growing-percent=100";
/** Collects the garbage of the start at once, and not when V8 next thinks of it. */
const AT_REST = "--optimize-for-size";
const BUSY = "--opt --no-optimize-for-size --parallel-scavenge --semi-space-growth-factor=2 --heap-growing-percent=30";
const SPAN_MS = 3000;
const BUSY_CPU_MS = 2000;

/** Call before the controller is loaded, or loading it grows the young generation to its limit. */
export function beFrugalUntilBusy(): void {
  // Loads fetch, since after any change of a flag Node compiles its own modules from source.
  new Headers().keys();
  v8.setFlagsFromString(`${ALWAYS} ${FRUGAL}`);
  let [busySince, loop] = [process.cpuUsage(), performance.eventLoopUtilization()];
  const timer = setInterval(() => {
    const { user, system } = process.cpuUsage(busySince);
    const { utilization } = performance.eventLoopUtilization(loop);
    loop = performance.eventLoopUtilization();
    if ((user + system) / 1000 >= BUSY_CPU_MS) {
      v8.setFlagsFromString(BUSY);
      clearInterval(timer);
    } else if (utilization < 0.5) {
      // Only a quiet span starts the count again: under a CPU limit, it takes several busy ones.
      busySince = process.cpuUsage();
      v8.setFlagsFromString(AT_REST);
    }
  }, SPAN_MS).unref();
}

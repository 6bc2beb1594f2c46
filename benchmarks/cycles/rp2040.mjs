// Counts a Cortex-M0+'s cycles with rp2040js, and feeds its reads of flash to a two-way cache.
// The job comes as JSON on the command line. It prints the totals over all the frames.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

const job = JSON.parse(process.argv[2]);
const { RP2040 } = createRequire(job.modules + "/")("rp2040js");
const FLASH = 0x10000000, RAM = 0x20000000, RETURN = 0x1000, PIXELS = 320 * 240;
const chip = new RP2040(), core = chip.core, symbols = job.symbols;
chip.flash.set(readFileSync(job.image));

const sets = job.cache_bytes / job.line_bytes / 2;
const recent = new Int32Array(sets), older = new Int32Array(sets);
const totals = { cycles: 0, misses: 0, boxes: 0 };

function touch(address) {
  const hot = address >= symbols.board_hot_start && address < symbols.board_hot_end;
  if (address < FLASH || address >= RAM || hot) return;
  const line = Math.floor(address / job.line_bytes), set = line % sets;
  if (recent[set] === line) return;
  totals.misses += older[set] !== line;
  older[set] = recent[set];
  recent[set] = line;
}

for (const name of ["readUint8", "readUint16", "readUint32"]) {
  const read = chip[name].bind(chip);
  chip[name] = (address) => (touch(address), read(address));
}

const frames = readFileSync(job.frames);
for (let start = 0; start < frames.length; start += PIXELS) {
  chip.sram.set(frames.subarray(start, start + PIXELS), symbols.pixels - RAM);
  [core.SP, core.LR, core.PC] = [symbols.board_stack_top, RETURN | 1, symbols.main & ~1];
  while (core.PC !== RETURN) totals.cycles += core.executeInstruction();
  totals.boxes += core.registers[0] | 0;
}
console.log(JSON.stringify(totals));

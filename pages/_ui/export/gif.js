// An animated GIF, by the GIF89a specification. Each frame holds only the pixels that changed, in
// a palette of its own, so a landscape's colours are paid for once.

const UNCHANGED = 255;  // The palette's last entry is transparent.

const twoBytes = (...numbers) => numbers.flatMap((n) => [n & 255, n >> 8]);
const letters = (text) => [...new TextEncoder().encode(text)];
const channels = (pixel) => [pixel & 255, (pixel >> 8) & 255, (pixel >> 16) & 255];

// At most 255 colours, and the nearest of them for each in `counts`. The next one taken is always
// the worst served, weighed by its pixels, so flat areas come out exact.
function palette(counts) {
  const colours = [...counts.keys()];
  const [red, green, blue] = [0, 8, 16].map((shift) => Int32Array.from(colours, (c) => (c >> shift) & 255));
  const weights = [...counts.values()];
  const errors = new Float64Array(colours.length).fill(1e9);
  const nearest = new Uint8Array(colours.length);
  const table = [];
  for (let next = 0; next >= 0 && table.length < UNCHANGED; ) {
    const [r, g, b] = channels(colours[next]);
    let worst = 0;
    next = -1;
    for (let i = 0; i < colours.length; i++) {
      const error = (red[i] - r) ** 2 + (green[i] - g) ** 2 + (blue[i] - b) ** 2;
      if (error < errors[i]) (errors[i] = error), (nearest[i] = table.length);
      if (errors[i] * weights[i] > worst) (worst = errors[i] * weights[i]), (next = i);
    }
    table.push([r, g, b]);
  }
  return { table, index: new Map(colours.map((colour, i) => [colour, nearest[i]])) };
}

// LZW with codes of 9 to 12 bits, in blocks of at most 255 bytes.
function compressed(indices) {
  const [CLEAR, END, FULL] = [256, 257, 4096];
  const longer = new Uint16Array(FULL * 256);  // The code of a known run plus one more index.
  const bytes = [];
  let [free, width, bits, held] = [END + 1, 9, 0, 0];
  function write(code) {
    bits |= code << held;
    for (held += width; held >= 8; held -= 8, bits >>= 8) bytes.push(bits & 255);
    if (free >= 1 << width && width < 12) width++;
  }
  write(CLEAR);
  let run = indices[0];
  for (let i = 1; i < indices.length; i++) {
    const key = run * 256 + indices[i];
    if (longer[key]) {
      run = longer[key];
      continue;
    }
    write(run);
    if (free < FULL) longer[key] = free++;
    else (write(CLEAR), longer.fill(0), (free = END + 1), (width = 9));
    run = indices[i];
  }
  write(run);
  write(END);
  if (held) bytes.push(bits);
  const blocks = [8];
  for (let i = 0; i < bytes.length; i += 255) {
    const block = bytes.slice(i, i + 255);
    blocks.push(block.length, ...block);
  }
  return Uint8Array.from([...blocks, 0]);
}

class Gif {
  parts = [];

  add({ width, height, data }, seconds) {
    const pixels = new Int32Array(data.buffer);
    const before = this.pixels ?? new Int32Array(pixels.length);  // No opaque pixel is 0.
    if (!this.pixels) {
      const forEver = [0x21, 0xff, 11, ...letters("NETSCAPE2.0"), 3, 1, 0, 0, 0];
      this.parts.push(Uint8Array.of(...letters("GIF89a"), ...twoBytes(width, height), 0x70, 0, 0, ...forEver));
    }
    this.pixels = pixels;

    const counts = new Map([[pixels[0], 1]]);
    for (let i = 0; i < pixels.length; i++) {
      if (pixels[i] !== before[i]) counts.set(pixels[i], (counts.get(pixels[i]) ?? 0) + 1);
    }
    const { table, index } = palette(counts);
    const indices = new Uint8Array(pixels.length).fill(UNCHANGED);
    for (let i = 0; i < pixels.length; i++) if (pixels[i] !== before[i]) indices[i] = index.get(pixels[i]);

    const colours = new Uint8Array(3 * 256);
    colours.set(table.flat());
    const overTheLast = [0x21, 0xf9, 4, 0b101, ...twoBytes(Math.round(100 * seconds)), UNCHANGED, 0];
    const ownPalette = [0x2c, ...twoBytes(0, 0, width, height), 0x87];
    this.parts.push(Uint8Array.of(...overTheLast, ...ownPalette), colours, compressed(indices));
  }

  file() {
    return new Blob([...this.parts, Uint8Array.of(0x3b)], { type: "image/gif" });
  }
}

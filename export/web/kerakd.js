// A kerakd encoder on LiteRT.js. It follows docs/format.md, and gives what Python does.
//
//   await loadLiteRt("node_modules/@litertjs/core/wasm/");
//   const encoder = await load("encoder.tflite");
//   const index = new Index(await encoder.embedText(phrases));
//   const [query] = await encoder.embedText(["turn of notifcations"]);
//   index.search(query, 10); // [{ row, cosine }, ...]

import { loadAndCompile, Tensor } from "@litertjs/core";
import { readMetadata, setBatchSize } from "./file.js";
import { Index, norm } from "./search.js";
import { TextRules } from "./text.js";

export { Index };

const TABLE_BATCH = 128; // A call that only reads tables costs little more for 128 rows than for 1.
const SLICE_MS = 8; // Long jobs let the page respond this often.
const SAME = 0.99999;

/** Opens an encoder from a URL or a Uint8Array. Call LiteRT.js's `loadLiteRt` first. */
export async function load(source) {
  const bytes = source instanceof Uint8Array ? new Uint8Array(source) : await download(source);
  const metadata = readMetadata(bytes);
  setBatchSize(bytes, ["spell", `lookup_${metadata.max_chars}`], TABLE_BATCH);
  return new Encoder(await loadAndCompile(bytes, { accelerator: "wasm" }), metadata);
}

class Encoder {
  #model;
  #vocabulary;

  constructor(model, metadata) {
    this.#model = model;
    this.metadata = metadata;
    this.rules = new TextRules(metadata);
  }

  /** Returns a Float32Array for each word. A blank word gives zeros. */
  async embed(words) {
    const rows = await this.#encode(list(words).map((word) => this.rules.normalise(word)));
    return rows.map((row) => row.vector);
  }

  /** Returns a Float32Array for each text: the weighted mean of its words' vectors. */
  async embedText(texts) {
    const split = list(texts).map((text) => this.rules.split(this.rules.normalise(text)));
    const distinct = [...new Set(split.flat())];
    const rows = new Map((await this.#encode(distinct)).map((row, i) => [distinct[i], row]));
    return split.map((words) => {
      const sum = new Float32Array(this.metadata.dim);
      let total = 0;
      for (const { vector, weight } of words.map((word) => rows.get(word))) {
        for (let i = 0; i < sum.length; i++) sum[i] += weight[0] * vector[i];
        total += weight[0];
      }
      const divisor = (this.metadata.unit_length ? norm(sum) : total) || 1;
      return sum.map((value) => value / divisor);
    });
  }

  /** Returns every output of the `embed` signature for one word, as typed arrays. */
  async outputs(word) {
    return (await this.#run("embed", [this.rules.pack(this.rules.normalise(word))]))[0];
  }

  /** Returns the known word that `word` most likely misspells, or null. */
  async suggest(word) {
    return this.rules.unpack((await this.outputs(word)).suggestion) || null;
  }

  /** Returns a word's morphs, which spell it exactly as it was given. */
  async segment(word) {
    if (!this.metadata.has_morphs) throw new Error("This model was trained without morphs.");
    const letters = await this.letters(word);
    const morphs = [];
    for (const { text, boundary } of letters) {
      if (!morphs.length || boundary > this.metadata.morph_threshold) morphs.push("");
      morphs[morphs.length - 1] += text;
    }
    return morphs;
  }

  /** Returns `{ text, gate, boundary }` for each grapheme cluster of a word of any length. */
  async letters(word) {
    const clusters = this.rules.clusters(word);
    const { windows, locate } = this.rules.windows(clusters.flatMap(({ codes }) => codes));
    const outputs = await this.#run("embed", windows);
    let at = 0;
    return clusters.map(({ text, codes }) => {
      const places = codes.map(() => locate(at++));
      const read = (name) => places.map(([window, column]) => outputs[window][name][column]);
      const gate = read("gate").reduce((a, b) => a + b) / codes.length;
      return { text, gate, boundary: read("boundary")[0] };
    });
  }

  /** Returns the file's `words`, commonest first, and an `index` of them. It is built once. */
  vocabulary() {
    this.#vocabulary ??= (async () => {
      const rows = Array.from({ length: this.metadata.vocabulary_size }, (_, row) => [row]);
      const words = (await this.#run("spell", rows)).map(({ codes }) => this.rules.unpack(codes));
      return { words, index: new Index((await this.#encode(words)).map((row) => row.vector)) };
    })();
    return this.#vocabulary;
  }

  /** Returns the `k` nearest other words of the vocabulary, as `{ word, cosine }`. */
  async mostSimilar(word, k = 7) {
    const { words, index } = await this.vocabulary();
    const { vector, known } = await this.outputs(word);
    const hits = index.search(vector, k + 1);
    // Only the graph can fold case, so spellings cannot tell whether the word found itself.
    const listed = this.metadata.has_lexicon ? known[0] : hits[0]?.cosine > SAME;
    const others = listed ? hits.slice(1) : hits.slice(0, k);
    return others.map(({ row, cosine }) => ({ word: words[row], cosine }));
  }

  /** Frees the model's WebAssembly memory. */
  delete() {
    this.#model.delete();
  }

  /** Returns `vector` and `weight` for normalised words, running the network only if it must. */
  async #encode(words) {
    const { has_lexicon, max_chars, widths } = this.metadata;
    const found = [];
    const rest = pacer();
    for (let start = 0; start < words.length; start += TABLE_BATCH) {
      const rows = words.slice(start, start + TABLE_BATCH).map((word) => this.rules.pack(word));
      const stored = has_lexicon ? await this.#run(`lookup_${max_chars}`, rows) : [];
      for (const [i, row] of rows.entries()) {
        if (stored[i]?.known[0]) {
          found.push(stored[i]);
          continue;
        }
        const width = widths.find((width) => row[width] === 0);
        const signature = width ? `compose_${width}` : "embed";
        found.push(...(await this.#run(signature, [row.subarray(0, width)])));
        await rest();
      }
      await rest();
    }
    return found;
  }

  /** Returns the outputs for each row, making as many calls as the signature's batch needs. */
  async #run(signature, rows) {
    const runner = this.#model.signatures[signature];
    const [{ name, shape }] = runner.getInputDetails();
    const [batch, width = 1] = shape;
    const results = [];
    const rest = pacer();
    for (let start = 0; start < rows.length; start += batch) {
      const chunk = rows.slice(start, start + batch);
      const data = new Int32Array(batch * width);
      chunk.forEach((row, i) => data.set(row, i * width));
      const input = new Tensor(data, shape);
      const outputs = await runner.run({ [name]: input }).finally(() => input.delete());
      const parts = chunk.map(() => ({}));
      for (const [key, tensor] of Object.entries(outputs)) {
        const values = tensor.toTypedArray();
        const size = values.length / batch;
        tensor.delete();
        parts.forEach((part, i) => (part[key] = values.subarray(i * size, (i + 1) * size)));
      }
      results.push(...parts);
      if (start + batch < rows.length) await rest();
    }
    return results;
  }
}

function list(strings) {
  if (typeof strings === "string") throw new TypeError("Expected a list of strings; got a string.");
  return [...strings];
}

async function download(url) {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url} could not be fetched: HTTP ${response.status}.`);
  return new Uint8Array(await response.arrayBuffer());
}

/** Returns a function to await between steps. It yields by message: hidden tabs slow timers. */
function pacer() {
  let due = performance.now() + SLICE_MS;
  return async () => {
    if (performance.now() < due) return;
    const { port1, port2 } = new MessageChannel();
    await new Promise((resolve) => {
      port1.onmessage = resolve;
      port2.postMessage(null);
    });
    port1.close();
    due = performance.now() + SLICE_MS;
  };
}

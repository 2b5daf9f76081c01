// What a host needs from the file's bytes, and LiteRT.js does not offer.

const FORMAT_VERSION = 1;
const MARKER = new TextEncoder().encode('{"format_version":');

/** Returns the JSON inside an encoder file. Throws if it has none, or is of a newer format. */
export function readMetadata(bytes) {
  const start = bytes.findIndex(
    (byte, at) => byte === MARKER[0] && MARKER.every((wanted, i) => bytes[at + i] === wanted),
  );
  const end = bytes.indexOf(0x0a, start);
  if (start < 0 || end < 0) throw new Error("This is not a kerakd encoder: it has no metadata.");
  const metadata = JSON.parse(new TextDecoder().decode(bytes.subarray(start, end)));
  if (metadata.format_version > FORMAT_VERSION) {
    throw new Error(
      `The model has format version ${metadata.format_version}, and this host reads up to ` +
        `${FORMAT_VERSION}. Copy in a newer kerakd.js.`,
    );
  }
  return metadata;
}

/**
 * Rewrites the batch size of those of the named signatures that the file has.
 *
 * LiteRT.js cannot resize an input, but works out every inner shape from the ones at the ends.
 * The numbers below are those of the fields in TFLite's FlatBuffers schema.
 */
export function setBatchSize(bytes, signatures, size) {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  const int = (at) => view.getInt32(at, true);
  const follow = (at) => at + int(at);
  const field = (table, number) => {
    const layout = table - int(table);
    const slot = 4 + 2 * number;
    const offset = slot < view.getUint16(layout, true) && view.getUint16(layout + slot, true);
    return offset && table + offset;
  };
  const items = (table, number) => {
    const vector = follow(field(table, number));
    return Array.from({ length: int(vector) }, (_, i) => vector + 4 + 4 * i);
  };
  try {
    const model = follow(0);
    for (const signature of items(model, 7 /* signature_defs */).map(follow)) {
      const key = follow(field(signature, 2 /* signature_key */));
      const name = new TextDecoder().decode(bytes.subarray(key + 4, key + 4 + int(key)));
      if (!signatures.includes(name)) continue;
      const index = field(signature, 4 /* subgraph_index */);
      const graph = follow(items(model, 2 /* subgraphs */)[index ? int(index) : 0]);
      const tensors = items(graph, 0 /* tensors */);
      for (const end of [...items(graph, 1 /* inputs */), ...items(graph, 2 /* outputs */)]) {
        view.setInt32(items(follow(tensors[int(end)]), 0 /* shape */)[0], size, true);
      }
    }
  } catch (cause) {
    throw new Error("The model is cut short or damaged. Copy it again.", { cause });
  }
}

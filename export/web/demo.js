// The demo page. What the user types is only ever set as text, never as markup.

import { loadLiteRt } from "@litertjs/core";
import { Index, load } from "./kerakd.js";

const $ = (id) => document.getElementById(id);

let encoder;
let hasVocabulary = false;
let phrases = [];
let index = new Index([]);

function element(tag, text, share = 0) {
  const node = document.createElement(tag);
  node.textContent = text;
  node.style.setProperty("--share", `${100 * Math.max(share, 0)}%`);
  return node;
}

function hit(text, cosine) {
  const item = element("li", "", cosine);
  item.append(element("span", text), element("data", cosine.toFixed(2)));
  return item;
}

function fail(error) {
  $("status").textContent = error.message ?? "LiteRT.js could not be loaded.";
  $("status").className = "failed";
}

/** Shows `render(value)` after each edit of a field, and drops answers that were overtaken. */
function watch(field, render) {
  let edits = 0;
  const refresh = async () => {
    const edit = ++edits;
    field.ariaBusy = "true";
    const show = await render(field.value.trim());
    if (edit !== edits) return;
    show();
    field.ariaBusy = "false";
  };
  field.addEventListener("input", () => refresh().catch(fail));
  field.disabled = false;
  return refresh;
}

async function renderWord(word) {
  const { has_lexicon, has_morphs } = encoder.metadata;
  const outputs = await encoder.outputs(word);
  const letters = await encoder.letters(word);
  const morphs = has_morphs ? await encoder.segment(word) : [];
  const nearest = hasVocabulary ? await encoder.mostSimilar(word) : [];
  const suggestion = encoder.rules.unpack(outputs.suggestion);
  let verdict = outputs.known[0] ? "A known word." : "Not a known word: its vector is composed.";
  if (suggestion) verdict = `Did you mean “${suggestion}”?`;
  return () => {
    $("verdict").textContent = word && has_lexicon ? verdict : "";
    $("morphs").replaceChildren(...morphs.map((morph) => element("span", morph)));
    if (!has_morphs) $("morphs").textContent = "This model was trained without morphs.";
    $("gate").replaceChildren(
      ...letters.map(({ text, gate }) =>
        Object.assign(element("span", text, gate), { title: gate.toFixed(2) }),
      ),
    );
    $("nearest").replaceChildren(...nearest.map(({ word, cosine }) => hit(word, cosine)));
  };
}

async function renderQuery(query) {
  const [vector] = await encoder.embedText([query]);
  return () => {
    const hits = index.search(vector, 8);
    $("hits").replaceChildren(...hits.map(({ row, cosine }) => hit(phrases[row], cosine)));
  };
}

async function start() {
  await loadLiteRt("node_modules/@litertjs/core/wasm/");
  encoder = await load("encoder.tflite");
  const { dim, vocabulary_size } = encoder.metadata;
  const size = `${vocabulary_size.toLocaleString("en")} words`;
  $("status").textContent = `Indexing ${size}…`;

  const refreshWord = watch($("word"), renderWord);
  const refreshQuery = watch($("query"), renderQuery);
  const refreshPhrases = watch($("phrases"), async (text) => {
    const lines = text.split("\n").filter((line) => line.trim());
    const vectors = await encoder.embedText(lines);
    return () => {
      [phrases, index] = [lines, new Index(vectors)];
      $("count").textContent = lines.length.toLocaleString("en");
      refreshQuery().catch(fail);
    };
  });
  await refreshWord();
  await refreshPhrases();

  // Everything but the nearest words already works while this runs.
  await encoder.vocabulary();
  hasVocabulary = true;
  await refreshWord();
  $("status").textContent = `Ready: ${size}, ${dim} dimensions.`;
}

start().catch(fail);

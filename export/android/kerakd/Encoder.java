package kerakd;

import java.nio.ByteBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.json.JSONArray;
import org.json.JSONException;
import org.json.JSONObject;

/**
 * A kerakd encoder. It follows docs/format.md, and gives what Python does.
 *
 * <p>Threads can share one: calls into the graph take turns. Each call is one row, so nothing is
 * ever resized, which some builds of LiteRT refuse.
 */
public class Encoder {
  /** LiteRT's {@code Interpreter::runSignature}. */
  public interface Graph {
    void run(Map<String, Object> inputs, Map<String, Object> outputs, String signature);
  }

  private static final int FORMAT_VERSION = 1;
  private static final byte[] MARKER = "{\"format_version\":".getBytes(StandardCharsets.US_ASCII);
  private static final Pattern CLUSTER = Pattern.compile("\\X");

  public final int dim;
  /** Vectors can be compared only if their models have the same fingerprint. */
  public final String fingerprint;

  public final boolean hasMorphs;
  public final TextRules rules;

  private final Graph graph;
  private final boolean hasLexicon;
  private final boolean unitLength;
  private final double morphThreshold;
  private final int[] widths;

  /** Takes the result of {@link #readMetadata}, and an interpreter of the same file. */
  public Encoder(JSONObject metadata, Graph graph) throws JSONException {
    this.graph = graph;
    dim = metadata.getInt("dim");
    fingerprint = metadata.getString("fingerprint");
    hasMorphs = metadata.getBoolean("has_morphs");
    hasLexicon = metadata.getBoolean("has_lexicon");
    unitLength = metadata.getBoolean("unit_length");
    morphThreshold = metadata.getDouble("morph_threshold");
    rules = new TextRules(metadata);
    JSONArray listed = metadata.getJSONArray("widths");
    widths = new int[listed.length()];
    for (int i = 0; i < widths.length; i++) widths[i] = listed.getInt(i);
  }

  /** Returns the JSON inside an encoder file. Throws if it has none, or is of a newer format. */
  public static JSONObject readMetadata(ByteBuffer file) throws JSONException {
    int at = 0;
    // The marker's first byte does not recur in it, so a failed match never hides another.
    for (int matched = 0; matched < MARKER.length; at++) {
      if (at == file.limit()) {
        throw new IllegalArgumentException("This is not a kerakd encoder: it has no metadata.");
      }
      byte next = file.get(at);
      matched = next == MARKER[matched] ? matched + 1 : next == MARKER[0] ? 1 : 0;
    }
    StringBuilder json = new StringBuilder();
    for (at -= MARKER.length; at < file.limit() && file.get(at) != '\n'; at++) {
      json.append((char) file.get(at));
    }
    JSONObject metadata = new JSONObject(json.toString());
    int version = metadata.getInt("format_version");
    if (version > FORMAT_VERSION) {
      throw new IllegalArgumentException(
          "The model has format version " + version + ", and this host reads up to "
              + FORMAT_VERSION + ". Copy in a newer Encoder.java.");
    }
    return metadata;
  }

  /** Returns a word's vector. A blank word gives zeros. */
  public float[] embed(String word) {
    float[] vector = new float[dim];
    encode(rules.normalise(word), vector);
    return vector;
  }

  /** Returns a text's vector: the weighted mean of its words'. A text with no word gives zeros. */
  public float[] embedText(String text) {
    float[] sum = new float[dim];
    float[] vector = new float[dim];
    double total = 0;
    for (String word : rules.split(rules.normalise(text))) {
      float weight = encode(word, vector);
      for (int i = 0; i < dim; i++) sum[i] += weight * vector[i];
      total += weight;
    }
    double divisor = unitLength ? Index.norm(sum) : total;
    for (int i = 0; divisor > 0 && i < dim; i++) sum[i] /= (float) divisor;
    return sum;
  }

  /** Returns the known word that {@code word} most likely misspells, or null. */
  public String suggest(String word) {
    int[] row = rules.pack(rules.normalise(word));
    int[] codes = new int[rules.width];
    run("embed", row, Collections.singletonMap("suggestion", IntBuffer.wrap(codes)));
    return codes[0] == 0 ? null : TextRules.unpack(codes);
  }

  /** Returns a word's morphs, which spell it exactly as it was given. */
  public List<String> segment(String word) {
    if (!hasMorphs) throw new IllegalStateException("This model was trained without morphs.");
    List<String> clusters = new ArrayList<>();
    for (Matcher found = CLUSTER.matcher(word); found.find(); ) clusters.add(found.group());
    int[][] read =
        clusters.stream().map(c -> rules.normalise(c).codePoints().toArray()).toArray(int[][]::new);
    float[] boundary = boundaries(Arrays.stream(read).flatMapToInt(Arrays::stream).toArray());

    List<String> morphs = new ArrayList<>();
    StringBuilder morph = new StringBuilder();
    for (int i = 0, at = 0; i < read.length; at += read[i++].length) {
      if (i > 0 && boundary[at] > morphThreshold) {
        morphs.add(morph.toString());
        morph.setLength(0);
      }
      morph.append(clusters.get(i));
    }
    if (morph.length() > 0) morphs.add(morph.toString());
    return morphs;
  }

  /** Reads overlapping windows, each of which answers for its middle half. */
  private float[] boundaries(int[] codes) {
    int width = rules.width;
    int last = Math.max(codes.length - width, 0);
    float[] boundary = new float[last + width];
    float[] window = new float[width];
    for (int next = 0; next < last + width / 2; next += width / 2) {
      int start = Math.min(next, last);
      int from = next == 0 ? 0 : next + width / 4;
      int[] row = Arrays.copyOfRange(codes, start, start + width);
      run("embed", row, Collections.singletonMap("boundary", FloatBuffer.wrap(window)));
      System.arraycopy(window, from - start, boundary, from, start + width - from);
    }
    return boundary;
  }

  /** Fills in a normalised word's vector and returns its weight. Known words skip the network. */
  private float encode(String word, float[] vector) {
    int[] row = rules.pack(word);
    float[] weight = new float[1];
    if (hasLexicon) {
      float[] known = new float[1];
      Map<String, Object> outputs = outputs(vector, weight);
      outputs.put("known", FloatBuffer.wrap(known));
      run("lookup_" + rules.width, row, outputs);
      if (known[0] > 0) return weight[0];
    }
    int width = Arrays.stream(widths).filter(w -> row[w] == 0).findFirst().orElse(rules.width);
    String signature = width < rules.width ? "compose_" + width : "embed";
    run(signature, Arrays.copyOf(row, width), outputs(vector, weight));
    return weight[0];
  }

  private static Map<String, Object> outputs(float[] vector, float[] weight) {
    Map<String, Object> outputs = new HashMap<>();
    outputs.put("vector", FloatBuffer.wrap(vector));
    outputs.put("weight", FloatBuffer.wrap(weight));
    return outputs;
  }

  private synchronized void run(String signature, int[] row, Map<String, Object> outputs) {
    graph.run(Collections.singletonMap("codes", IntBuffer.wrap(row)), outputs, signature);
  }
}

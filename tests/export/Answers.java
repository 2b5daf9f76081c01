import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.ByteBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import kerakd.Encoder;
import kerakd.Index;
import org.json.JSONArray;
import org.json.JSONObject;

/**
 * Answers the golden inputs with the Android host. There is no LiteRT for a desktop JVM, so each
 * call to the graph is a line of JSON to the Python test, which runs it and replies.
 */
public class Answers {
  static final BufferedReader IN =
      new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
  static final PrintStream OUT = new PrintStream(System.out, true, StandardCharsets.UTF_8);

  static void run(Map<String, Object> inputs, Map<String, Object> outputs, String signature) {
    try {
      JSONArray row = array(((IntBuffer) inputs.get("codes")).array());
      OUT.println(new JSONObject().put("signature", signature).put("codes", row));
      JSONObject reply = new JSONObject(IN.readLine());
      for (Map.Entry<String, Object> output : outputs.entrySet()) {
        // As LiteRT does, fill each buffer from its position, with the tensor's own type.
        JSONArray values = reply.getJSONArray(output.getKey());
        for (int i = 0; i < values.length(); i++) {
          if (values.get(i) instanceof Integer) {
            ((IntBuffer) output.getValue()).put(values.getInt(i));
          } else {
            ((FloatBuffer) output.getValue()).put((float) values.getDouble(i));
          }
        }
      }
    } catch (Exception error) {
      throw new IllegalStateException(error);
    }
  }

  static JSONArray array(Object values) {
    JSONArray array = new JSONArray();
    for (int i = 0; i < java.lang.reflect.Array.getLength(values); i++) {
      array.put(java.lang.reflect.Array.get(values, i));
    }
    return array;
  }

  static Object orNull(Object value) {
    return value == null ? JSONObject.NULL : value;
  }

  public static void main(String[] args) throws Exception {
    ByteBuffer file = ByteBuffer.wrap(Files.readAllBytes(Paths.get(args[0])));
    Encoder encoder = new Encoder(Encoder.readMetadata(file), Answers::run);
    JSONObject inputs = new JSONObject(IN.readLine());

    JSONArray words = new JSONArray();
    for (int i = 0; i < inputs.getJSONArray("words").length(); i++) {
      String word = inputs.getJSONArray("words").getString(i);
      JSONArray morphs = encoder.hasMorphs ? new JSONArray(encoder.segment(word)) : null;
      words.put(
          new JSONObject()
              .put("input", word)
              .put("codes", array(encoder.rules.pack(encoder.rules.normalise(word))))
              .put("vector", array(encoder.embed(word)))
              .put("suggestion", orNull(encoder.suggest(word)))
              .put("morphs", orNull(morphs)));
    }

    JSONArray texts = new JSONArray();
    List<float[]> vectors = new ArrayList<>();
    for (int i = 0; i < inputs.getJSONArray("texts").length(); i++) {
      String text = inputs.getJSONArray("texts").getString(i);
      List<String> split = encoder.rules.split(encoder.rules.normalise(text));
      JSONArray codes = new JSONArray();
      for (String word : split) codes.put(array(encoder.rules.pack(word)));
      vectors.add(encoder.embedText(text));
      texts.put(
          new JSONObject()
              .put("input", text)
              .put("split", new JSONArray(split))
              .put("codes", codes)
              .put("vector", array(vectors.get(i))));
    }

    Index index = new Index(vectors);
    JSONArray hits = new JSONArray();
    for (Index.Hit hit : index.search(encoder.embedText(inputs.getString("query")), 5)) {
      hits.put(new JSONObject().put("row", hit.row).put("cosine", hit.cosine));
    }
    OUT.println(
        new JSONObject()
            .put("fingerprint", encoder.fingerprint)
            .put("words", words)
            .put("texts", texts)
            .put("hits", hits)
            .put("blank hits", index.search(encoder.embedText(""), 5).size()));
  }
}

package kerakd;

import java.text.Normalizer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.json.JSONException;
import org.json.JSONObject;

/** The rules that turn text into rows of code points. Never lower-case: the graph does that. */
public final class TextRules {
  /** The width of a row. */
  public final int width;

  private final Map<Integer, String> replacements = new HashMap<>();
  private final String separators;
  private final String apostrophes;

  TextRules(JSONObject metadata) throws JSONException {
    width = metadata.getInt("max_chars");
    separators = metadata.getString("separators");
    apostrophes = metadata.getString("apostrophes");
    JSONObject table = metadata.getJSONObject("replacements");
    for (Iterator<?> keys = table.keys(); keys.hasNext(); ) {
      String key = (String) keys.next();
      replacements.put(key.codePointAt(0), table.getString(key));
    }
  }

  /** Applies NFKC, and then the model's replacements. */
  public String normalise(String text) {
    StringBuilder result = new StringBuilder();
    for (int code : Normalizer.normalize(text, Normalizer.Form.NFKC).codePoints().toArray()) {
      String replacement = replacements.get(code);
      if (replacement == null) {
        result.appendCodePoint(code);
      } else {
        result.append(replacement);
      }
    }
    return result.toString();
  }

  /** Returns the words of a normalised text. */
  public List<String> split(String text) {
    int[] codes = text.codePoints().toArray();
    List<String> words = new ArrayList<>();
    for (int at = 0, start = 0; at <= codes.length; at++) {
      if (at < codes.length && separators.indexOf(codes[at]) < 0) continue;
      int end = at;
      while (start < end && apostrophes.indexOf(codes[start]) >= 0) start++;
      while (start < end && apostrophes.indexOf(codes[end - 1]) >= 0) end--;
      if (start < end) words.add(new String(codes, start, end - start));
      start = at + 1;
    }
    return words;
  }

  /** Returns a normalised word as one zero-padded row. A long word keeps its head and its tail. */
  public int[] pack(String word) {
    int[] codes = word.codePoints().toArray();
    int[] row = Arrays.copyOf(codes, width);
    if (codes.length > width) {
      System.arraycopy(codes, codes.length - width / 2, row, width / 2, width / 2);
    }
    return row;
  }

  /** Returns the word that a row spells. */
  public static String unpack(int[] row) {
    return new String(row, 0, (int) Arrays.stream(row).filter(code -> code != 0).count());
  }
}

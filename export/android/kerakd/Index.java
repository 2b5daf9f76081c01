package kerakd;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;

/** Exact search by cosine, over vectors from any host that has the same model. Thread-safe. */
public final class Index {
  /** A vector's place in the list that the index was built from, and its cosine with the query. */
  public static final class Hit {
    public final int row;
    public final double cosine;

    Hit(int row, double cosine) {
      this.row = row;
      this.cosine = cosine;
    }
  }

  private static final Comparator<Hit> WORST_FIRST =
      Comparator.<Hit>comparingDouble(hit -> hit.cosine).thenComparingInt(hit -> -hit.row);

  private final float[][] vectors;
  private final double[] norms;

  public Index(List<float[]> vectors) {
    this.vectors = vectors.toArray(new float[0][]);
    norms = vectors.stream().mapToDouble(Index::norm).toArray();
  }

  /** Returns the {@code k} nearest, best first. A zero vector is near nothing. */
  public List<Hit> search(float[] query, int k) {
    double length = norm(query);
    PriorityQueue<Hit> best = new PriorityQueue<>(WORST_FIRST);
    for (int row = 0; length > 0 && row < vectors.length; row++) {
      if (norms[row] == 0) continue;
      best.add(new Hit(row, dot(vectors[row], query) / (norms[row] * length)));
      if (best.size() > k) best.poll();
    }
    List<Hit> hits = new ArrayList<>(best);
    hits.sort(WORST_FIRST.reversed());
    return hits;
  }

  static double norm(float[] vector) {
    return Math.sqrt(dot(vector, vector));
  }

  private static double dot(float[] vector, float[] query) {
    if (query.length != vector.length) {
      throw new IllegalArgumentException(
          "The query must be " + vector.length + " wide; got " + query.length + ".");
    }
    double sum = 0;
    for (int i = 0; i < vector.length; i++) sum += vector[i] * query[i];
    return sum;
  }
}

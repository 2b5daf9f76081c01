package kerakd;

import android.content.res.AssetFileDescriptor;
import android.content.res.AssetManager;
import java.io.Closeable;
import java.io.FileInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel.MapMode;
import org.json.JSONException;
import org.json.JSONObject;
import org.tensorflow.lite.Interpreter;

/** An encoder in an app's assets. This is the only class that needs Android or LiteRT. */
public final class AssetEncoder extends Encoder implements Closeable {
  private final Interpreter interpreter;

  private AssetEncoder(JSONObject metadata, Interpreter interpreter) throws JSONException {
    super(metadata, interpreter::runSignature);
    this.interpreter = interpreter;
  }

  /** Maps an uncompressed asset into memory, without copying it. */
  public static AssetEncoder open(AssetManager assets, String name)
      throws IOException, JSONException {
    try (AssetFileDescriptor asset = assets.openFd(name);
        FileInputStream stream = new FileInputStream(asset.getFileDescriptor())) {
      ByteBuffer file =
          stream.getChannel().map(MapMode.READ_ONLY, asset.getStartOffset(), asset.getLength());
      JSONObject metadata = readMetadata(file);
      return new AssetEncoder(
          metadata, new Interpreter(file, new Interpreter.Options().setNumThreads(1)));
    }
  }

  @Override
  public synchronized void close() {
    interpreter.close();
  }
}

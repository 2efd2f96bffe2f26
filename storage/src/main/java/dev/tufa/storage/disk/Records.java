package dev.tufa.storage.disk;

import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.ValueCodec;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import it.unimi.dsi.fastutil.io.FastByteArrayInputStream;
import java.io.DataInput;
import java.io.DataInputStream;
import java.io.DataOutput;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;

/** Reads and writes the parts that records and blob headers have in common. */
public final class Records {
  /** Makes a value from its bytes. */
  public interface Parser<T> {
    T read(DataInput in) throws IOException;
  }

  private Records() {}

  public static <T> T parse(byte[] bytes, Parser<T> parser) {
    try {
      return parser.read(new DataInputStream(new FastByteArrayInputStream(bytes)));
    } catch (TufaException e) {
      throw e;
    } catch (IOException | RuntimeException e) {
      throw new TufaException(
          ErrorCode.DAMAGED_DATA,
          "The data folder is damaged: a record in it is malformed. Restore it from a backup.",
          e);
    }
  }

  /** For a parser: what must hold of a well-formed record. */
  public static void require(boolean wellFormed) throws IOException {
    if (!wellFormed) {
      throw new IOException("Its parts do not fit together");
    }
  }

  /** Unlike {@link DataOutput#writeUTF}, takes text of any length. */
  public static void writeText(DataOutput out, String text) throws IOException {
    ValueCodec.write(out, DataType.VARCHAR, text);
  }

  public static String readText(DataInput in) throws IOException {
    return (String) Objects.requireNonNull(ValueCodec.read(in, DataType.VARCHAR));
  }

  public static void writeMap(DataOutput out, Map<String, String> map) throws IOException {
    out.writeInt(map.size());
    for (Map.Entry<String, String> entry : map.entrySet()) {
      writeText(out, entry.getKey());
      writeText(out, entry.getValue());
    }
  }

  public static Map<String, String> readMap(DataInput in) throws IOException {
    Map<String, String> map = new LinkedHashMap<>();
    for (int i = in.readInt(); i > 0; i--) {
      map.put(readText(in), readText(in));
    }
    return map;
  }
}

package dev.tufa.client.wire;

import dev.tufa.jdbc.backend.CatalogListing;
import dev.tufa.jdbc.backend.Outcome;
import dev.tufa.jdbc.backend.Signature;
import dev.tufa.jdbc.metadata.Product;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.BatchCodec;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.batch.SchemaCodec;
import dev.tufa.streaming.batch.ValueCodec;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.io.DataInputStream;
import java.io.DataOutput;
import java.io.EOFException;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/**
 * The thin driver's protocol. Each request is an HTTP POST, and its response a series of frames. A
 * query's response lasts as long as the query, so the server keeps nothing between requests, TCP
 * holds a fast query back, and a closed socket frees it.
 *
 * <pre>
 * request  = version:1 operation:1 body
 * PING     -> END
 * DESCRIBE sql -> SIGNATURE
 * CATALOG  -> CATALOG
 * EXECUTE  {@link ExecuteRequest} -> OUTCOME, and for a query: position (ROWS position | WARNING)* END
 * CANCEL   {@link RequestId} -> END
 * </pre>
 *
 * ERROR may take the place of any frame. A live query sends ROWS at least every {@link
 * #HEARTBEAT_MILLIS}, with no rows if there are none.
 */
public final class Wire {
  public static final String CONTENT_TYPE = "application/vnd.tufa";

  /** Names one run of one server. */
  public static final String INSTANCE_HEADER = "Tufa-Instance";

  /** Names the data, and so what an offset means. It outlasts a restart if the data does. */
  public static final String STORE_HEADER = "Tufa-Store";

  public static final int MAX_REQUEST_BYTES = 64 << 20;
  public static final long HEARTBEAT_MILLIS = 1000;

  public static final String STOPPING = "The server is stopping.";

  private static final int VERSION = 1;

  /** What a request asks for. The order is part of the format. */
  public enum Operation {
    PING,
    DESCRIBE,
    CATALOG,
    EXECUTE,
    CANCEL
  }

  /** What follows in a response. The order is part of the format. */
  public enum Frame {
    ERROR,
    END,
    SIGNATURE,
    CATALOG,
    OUTCOME,
    ROWS,
    WARNING
  }

  private Wire() {}

  public static byte[] request(Operation operation, ValueCodec.Writable body) {
    return ValueCodec.toBytes(
        out -> {
          out.writeByte(VERSION);
          writeEnum(out, operation);
          body.write(out);
        });
  }

  public static Operation readOperation(DataInputStream in) throws IOException {
    int version = in.readUnsignedByte();
    if (version != VERSION) {
      throw new TufaException(
          ErrorCode.UNSUPPORTED,
          "The driver speaks protocol %d and the server %d. Use the driver of Tufa %s."
              .formatted(version, VERSION, Product.VERSION));
    }
    return readEnum(in, Operation.values());
  }

  public static void writeEnum(DataOutput out, Enum<?> value) throws IOException {
    out.writeByte(value.ordinal());
  }

  static <E> E readEnum(DataInputStream in, E[] values) throws IOException {
    int ordinal = in.readUnsignedByte();
    if (ordinal >= values.length) {
      throw new IOException("Malformed message");
    }
    return values[ordinal];
  }

  /** Reads the next frame's kind. An ERROR is thrown. */
  public static Frame readFrame(DataInputStream in) throws IOException {
    Frame frame = readEnum(in, Frame.values());
    if (frame == Frame.ERROR) {
      throw new TufaException(ErrorCode.ofNumber(in.readInt()), readText(in));
    }
    return frame;
  }

  /** Whether an error says only that the server is going down. */
  public static boolean isStopping(TufaException error) {
    return error.code() == ErrorCode.CONNECTION && error.getMessage().equals(STOPPING);
  }

  public static void writeError(DataOutput out, TufaException error) throws IOException {
    writeEnum(out, Frame.ERROR);
    out.writeInt(error.code().number());
    writeText(out, error.getMessage());
  }

  public static void writeText(DataOutput out, String text) throws IOException {
    writeBytes(out, text.getBytes(StandardCharsets.UTF_8));
  }

  public static String readText(DataInputStream in) throws IOException {
    return new String(readBytes(in), StandardCharsets.UTF_8);
  }

  static void writeBatch(DataOutput out, Schema schema, Batch rows) throws IOException {
    writeBytes(out, BatchCodec.encode(schema, rows));
  }

  public static Batch readBatch(DataInputStream in, Schema schema) throws IOException {
    return BatchCodec.decode(schema, readBytes(in));
  }

  public static void writeBytes(DataOutput out, byte[] bytes) throws IOException {
    out.writeInt(bytes.length);
    out.write(bytes);
  }

  /** Memory follows the bytes that arrive, not the length that is claimed. */
  private static byte[] readBytes(DataInputStream in) throws IOException {
    int length = in.readInt();
    byte[] bytes = in.readNBytes(Math.max(length, 0));
    if (bytes.length != length) {
      throw new EOFException("the message is cut short");
    }
    return bytes;
  }

  static <T> void writeList(DataOutput out, List<T> items, Writer<T> writer) throws IOException {
    out.writeInt(items.size());
    for (T item : items) {
      writer.write(item);
    }
  }

  static <T> List<T> readList(DataInputStream in, Reader<T> reader) throws IOException {
    List<T> items = new ArrayList<>();
    for (int left = in.readInt(); left > 0; left--) {
      items.add(reader.read(in));
    }
    return items;
  }

  interface Writer<T> {
    void write(T item) throws IOException;
  }

  /** Reads one value of a message. */
  public interface Reader<T> {
    T read(DataInputStream in) throws IOException;
  }

  public static void writeSignature(DataOutput out, Signature signature) throws IOException {
    writeEnum(out, Frame.SIGNATURE);
    SchemaCodec.write(out, signature.columns());
    SchemaCodec.write(out, signature.parameters());
    out.writeBoolean(signature.isInsert());
  }

  public static Signature readSignature(DataInputStream in) throws IOException {
    return new Signature(SchemaCodec.read(in), SchemaCodec.read(in), in.readBoolean());
  }

  public static void writeOutcome(DataOutput out, Outcome outcome) throws IOException {
    writeEnum(out, Frame.OUTCOME);
    SchemaCodec.write(out, outcome.columns());
    out.writeBoolean(outcome.live());
    out.writeLong(outcome.count());
    writeList(out, outcome.warnings(), warning -> writeText(out, warning));
  }

  public static Outcome readOutcome(DataInputStream in) throws IOException {
    return new Outcome(
        SchemaCodec.read(in), in.readBoolean(), in.readLong(), readList(in, Wire::readText));
  }

  public static void writeCatalog(DataOutput out, CatalogListing catalog) throws IOException {
    writeEnum(out, Frame.CATALOG);
    writeList(
        out,
        catalog.tables(),
        table -> {
          writeText(out, table.schema());
          writeText(out, table.name());
          writeText(out, table.kind());
          SchemaCodec.write(out, table.columns());
        });
    writeList(
        out,
        catalog.functions(),
        function -> {
          writeText(out, function.name());
          out.writeInt(function.minArguments());
          out.writeInt(function.maxArguments());
        });
    for (CatalogListing.Table table : catalog.tables()) {
      writeList(out, table.key(), column -> writeText(out, column));
    }
  }

  public static CatalogListing readCatalog(DataInputStream in) throws IOException {
    List<CatalogListing.Table> tables =
        readList(
            in,
            from ->
                new CatalogListing.Table(
                    readText(from),
                    readText(from),
                    readText(from),
                    SchemaCodec.read(from),
                    new ArrayList<>()));
    List<CatalogListing.Function> functions =
        readList(
            in,
            from -> new CatalogListing.Function(readText(from), from.readInt(), from.readInt()));
    for (CatalogListing.Table table : tables) {
      table.key().addAll(readList(in, Wire::readText));
    }
    return new CatalogListing(tables, functions);
  }
}

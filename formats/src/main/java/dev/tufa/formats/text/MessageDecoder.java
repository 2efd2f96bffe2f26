package dev.tufa.formats.text;

import dev.tufa.streaming.batch.BatchBuilder;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Turns the messages of a source into rows, with the spellings that files may use. A message holds
 * any number of lines or JSON objects, and a bad one among them spoils no other.
 *
 * <p>Not thread-safe. A CSV header sets the order of the fields until {@link #reset()}.
 */
public abstract sealed class MessageDecoder
    permits CsvMessages, InfluxMessages, JsonMessages, ValueMessages {
  private static final int EXCERPT_BYTES = 2000;
  private static final int REMEMBERED_NAMES = 4096;

  final Schema schema;
  private final char[] @Nullable [] fallbacks;
  private final Map<String, Integer> columnsByName = new HashMap<>();

  /** Takes what could not be read. */
  public interface Rejections {
    void reject(String text, String cause);
  }

  /**
   * The columns of a CSV line that nothing else names. A line may end after {@code least} of them.
   */
  public record Fields(List<String> names, int least) {}

  MessageDecoder(Schema schema) {
    this.schema = schema;
    fallbacks = new char[schema.size()][];
  }

  /** Reads the option {@code format}, and those of that format. */
  public static Supplier<MessageDecoder> factory(Schema schema, Settings options) {
    return factory(
        schema, schema.firstTimeColumn(), new Fields(schema.names(), schema.size()), options);
  }

  public static Supplier<MessageDecoder> factory(
      Schema schema, int timeColumn, Fields usual, Settings options) {
    Dialect dialect = Dialect.of(options);
    char delimiter = Objects.requireNonNullElse(Dialect.delimiter(options), ',');
    String format = format(options);
    if (format.matches("json|influx") && !dialect.encoding().equals(StandardCharsets.UTF_8)) {
      throw options.invalid("encoding", "UTF-8 for " + shown(format));
    } else if (!dialect.encoding().canEncode() || "\n".getBytes(dialect.encoding()).length != 1) {
      throw options.invalid("encoding", "one in which a line ends with a single byte");
    }
    return switch (format) {
      case "json" -> {
        JsonLayout layout = JsonLayout.of(schema, options);
        yield () -> new JsonMessages(schema, dialect, layout);
      }
      case "influx" -> {
        String measurement = options.find("measurement");
        yield () -> new InfluxMessages(schema, timeColumn, dialect, measurement);
      }
      case "value" -> {
        int column = valueColumn(schema, options);
        yield () -> new ValueMessages(schema, dialect, column);
      }
      default -> csv(schema, usual, options, dialect, delimiter);
    };
  }

  private static String format(Settings options) {
    return options.choice("format", "json", "csv", "value", "influx");
  }

  private static String shown(String format) {
    return format.equals("json") ? "JSON" : "the format '" + format + "'";
  }

  /** Whether the format leaves it to the receiver to date a row that has no time. */
  public static boolean expectsStamps(Settings options) {
    return format(options).matches("value|influx");
  }

  private static int valueColumn(Schema schema, Settings options) {
    int column = schema.indexOf(options.text("value_column", "value"));
    if (column < 0) {
      throw new TufaException(
          ErrorCode.INVALID_PARAMETER,
          "The option value_column must name one of the columns %s."
              .formatted(String.join(", ", schema.names())));
    }
    return column;
  }

  private static Supplier<MessageDecoder> csv(
      Schema schema, Fields usual, Settings options, Dialect dialect, char delimiter) {
    String columns = options.find("columns");
    List<String> names =
        columns == null
            ? usual.names()
            : Pattern.compile(",").splitAsStream(columns).map(String::strip).toList();
    for (String name : names) {
      if (!name.equals("_") && schema.indexOf(name) < 0) {
        throw options.invalid(
            "columns",
            "a list of the columns "
                + String.join(", ", schema.names())
                + ", with _ for a field to pass over");
      }
    }
    return () ->
        new CsvMessages(
            schema,
            dialect,
            delimiter,
            new Fields(names, columns == null ? usual.least() : names.size()));
  }

  /** Fails for an option without effect, which only a definition that is stored may have. */
  public static void refuseIgnored(Settings options) {
    if (!format(options).equals("csv") && Dialect.delimiter(options) != null) {
      throw options.invalid(
          "delimiter", "left out for " + shown(format(options)) + ". For CSV, add format = 'csv'");
    }
  }

  /** Adds a message's rows. */
  public final void decode(
      byte[] bytes, int from, int to, BatchBuilder rows, Rejections rejections) {
    boolean marked =
        to - from >= 3
            && bytes[from] == (byte) 0xEF
            && bytes[from + 1] == (byte) 0xBB
            && bytes[from + 2] == (byte) 0xBF;
    decodeRows(bytes, marked ? from + 3 : from, to, rows, rejections);
  }

  abstract void decodeRows(
      byte[] bytes, int from, int to, BatchBuilder rows, Rejections rejections);

  /**
   * A decoder for lines that come in between this one's, from someone with a header of their own.
   */
  public MessageDecoder forAnotherSender() {
    return this;
  }

  /** Forgets any header, before a message from another sender. */
  public void reset() {}

  /** Sets what a column holds in rows that leave it empty. */
  public final void setFallback(int column, @Nullable String text) {
    fallbacks[column] = text == null ? null : text.toCharArray();
  }

  final void addRow(Cells cells, int[] fields, RowDecoder decoder, BatchBuilder rows) {
    for (int i = 0; i < fallbacks.length; i++) {
      char[] text = fallbacks[i];
      if (text != null && cells.isEmpty(fields[i])) {
        cells.set(fields[i], text, 0, text.length, Cells.Form.STRING);
      }
    }
    decoder.decode(cells, rows);
  }

  /** The start of a message, for the list of rejected rows. */
  public static String excerpt(byte[] bytes, int from, int to) {
    String text =
        new String(bytes, from, Math.min(to - from, EXCERPT_BYTES), StandardCharsets.UTF_8).strip();
    return to - from > EXCERPT_BYTES ? text + "..." : text;
  }

  static String lineText(byte[] bytes, int from, int to, Dialect dialect) {
    String line = new String(bytes, from, to - from, dialect.encoding());
    if (line.indexOf('\ufffd') >= 0) {
      throw new TufaException(
          ErrorCode.INVALID_VALUE,
          "The text is not %s. Name its encoding with the option 'encoding'."
              .formatted(dialect.encoding()));
    }
    return line;
  }

  /** The column that a member, a tag or a field stands for, or -1. */
  final int columnOf(String name) {
    if (columnsByName.size() == REMEMBERED_NAMES) {
      columnsByName.clear();
    }
    return columnsByName.computeIfAbsent(
        name, member -> ColumnNames.findLoosely(member, schema.names()));
  }

  static int lineEnd(byte[] bytes, int from, int to) {
    int at = from;
    while (at < to && bytes[at] != '\n' && bytes[at] != '\r') {
      at++;
    }
    return at;
  }
}

package dev.tufa.formats.text;

import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import dev.tufa.streaming.memory.MemoryBudget;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.LongUnaryOperator;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A CSV or JSON file to read, as people save it. What the options leave unsaid is learned from the
 * content, and where the content is ambiguous the error names the line and the option.
 */
public final class DataFile {
  private static final Pattern OPTION =
      Pattern.compile("(\\w+) *= *('[^']*'|\"[^\"]*\"|,|[^\\s,'\"]+|\\t)[\\s,]*");

  private final TextFile file;
  private final Format format;
  private final Dialect dialect;
  private final CsvOptions csv;
  private final @Nullable String timeOption;
  private final boolean allowMissing;
  private final boolean keepOrder;

  /** The layout that the inferred columns belong to. */
  private @Nullable CsvLayout inferred;

  private DataFile(Path path, Format fallback, Settings options) {
    format = Format.of(options, fallback);
    dialect = Dialect.of(options);
    file = new TextFile(path, dialect.encoding());
    csv = format == Format.CSV ? CsvOptions.of(options) : CsvOptions.NONE;
    timeOption =
        Stream.of("epoch_unit", "time_zone", "date_order")
            .filter(name -> options.find(name) != null)
            .findFirst()
            .orElse(null);
    allowMissing = options.flag("allow_missing_columns", false);
    keepOrder = options.flag("keep_order", false);
    options.refuseUnread();
  }

  /** The file in the format that the option {@code format} names, or else its name suggests. */
  public static DataFile of(Path path, Map<String, String> options) {
    return of(path, Format.ofName(path.toString()), options);
  }

  public static DataFile of(Path path, Format format, Map<String, String> options) {
    return new DataFile(path, format, new Settings(options));
  }

  /** The columns, each with the narrowest type that holds all its values. Reads the whole file. */
  public Schema inferSchema() {
    inferred = layout(List.of());
    Survey survey = survey(inferred, all -> false);
    List<String> names = ColumnNames.distinct(survey.names());
    List<Column> columns = new ArrayList<>();
    for (int field = 0; field < names.size(); field++) {
      ColumnProfile profile = survey.profile(field);
      if (!profile.isEmpty() || !survey.names().get(field).isEmpty() || csv.isHeaderless()) {
        columns.add(new Column(names.get(field), survey.type(field, names.get(field))));
      }
    }
    if (columns.isEmpty()) {
      throw file.fault(
          new TufaException(ErrorCode.INVALID_VALUE, "The file is empty, so it has no columns."));
    }
    return new Schema(columns);
  }

  /**
   * The rows in the file's order, as a schema's columns. These are found by name, or by position in
   * a file without a header. The file's other columns are passed over.
   */
  public BatchReader read(Schema schema) {
    CsvLayout layout = inferred != null ? inferred : layout(schema.names());
    Survey survey = survey(layout, seen -> isSettled(seen, schema));
    int[] fields = fields(survey, schema);
    for (int i = 0; i < fields.length; i++) {
      if (fields[i] < 0 && !allowMissing && !survey.names().isEmpty()) {
        throw file.fault(
            new TufaException(
                ErrorCode.INVALID_VALUE,
                "There is no column '%s', only %s. To leave it NULL, add the option allow_missing_columns = true."
                    .formatted(schema.column(i).name(), excerpt(survey.names()))));
      }
    }
    if (timeOption != null && schema.firstTimeColumn() < 0 && survey.rows() > 0) {
      throw file.fault(
          new TufaException(
              ErrorCode.INVALID_PARAMETER,
              ("The option %s is for times, and none of the columns %s is read as one. Leave it out,"
                      + " or COPY the file into a stream that has a TIMESTAMP column.")
                  .formatted(timeOption, excerpt(schema.names()))));
    }
    Dialect[] dialects = new Dialect[fields.length];
    Arrays.setAll(
        dialects, i -> fields[i] < 0 ? dialect : survey.dialect(fields[i], schema.type(i)));
    try {
      OpenFile open = file.open();
      Records split = records(open, layout, survey.names());
      Records records = layout == null ? split : new RecordsAhead(split);
      ColumnDecoder[] columns = new ColumnDecoder[fields.length];
      for (int i = 0; i < fields.length; i++) {
        Column column = schema.column(i);
        columns[i] =
            fields[i] < 0
                ? new ColumnDecoder(column, i, Cells.MAX_FIELDS, dialect)
                : new ColumnDecoder(
                    column,
                    i,
                    fields[i],
                    survey.dateField(fields[i], column.type()),
                    dialects[i],
                    localTimes(records, schema, fields));
      }
      return new DecodingReader(file, open, records, new RowDecoder(columns), schema);
    } catch (IOException e) {
      throw file.fault(e);
    }
  }

  private LongUnaryOperator localTimes(Records records, Schema schema, int[] fields) {
    return new LocalTimes(
            dialect.zone(),
            () ->
                IntStream.range(0, fields.length)
                    .filter(i -> fields[i] >= 0 && schema.type(i).kind() == DataType.Kind.VARCHAR)
                    .mapToObj(i -> records.current().string(fields[i]))
                    .toList())
        ::instant;
  }

  /** All the rows by time, and those of one time in the order in which they were recorded. */
  public FileBatches load(Schema schema, int timeColumn, FileBatches.Watcher watcher) {
    return new FileBatches(
        () -> read(schema), timeOrder(schema, keepOrder ? -1 : timeColumn), watcher);
  }

  /** The rows in the file's order, or from its end if its first time column runs newest first. */
  public BatchReader readOldestFirst(Schema schema) {
    int timeColumn = schema.firstTimeColumn();
    return timeColumn < 0 || keepOrder
        ? read(schema)
        : new OldestFirstReader(read(schema), timeOrder(schema, timeColumn));
  }

  private static TimeOrder timeOrder(Schema schema, int timeColumn) {
    return new TimeOrder(schema, timeColumn, MemoryBudget.QUERIES.bytes());
  }

  /**
   * Reads options that are written in one string, as in {@code delimiter = ';', header = false}.
   */
  public static Map<String, String> parseOptions(String text) {
    Map<String, String> options = new LinkedHashMap<>();
    Matcher option = OPTION.matcher(text.strip());
    for (;
        option.regionStart() < option.regionEnd();
        option.region(option.end(), option.regionEnd())) {
      if (!option.lookingAt()) {
        throw new TufaException(
            ErrorCode.INVALID_PARAMETER,
            "Cannot read the options '%s'. Write them like 'date_order = dmy, decimal = \",\"'."
                .formatted(text));
      }
      String value = option.group(2);
      boolean quoted = value.startsWith("'") || value.startsWith("\"");
      String name = option.group(1).toLowerCase(Locale.ROOT);
      if (options.put(name, quoted ? value.substring(1, value.length() - 1) : value) != null) {
        throw new TufaException(
            ErrorCode.INVALID_PARAMETER, "The option " + name + " is given twice.");
      }
    }
    return options;
  }

  private static String excerpt(List<String> names) {
    String all = "'" + String.join("', '", names) + "'";
    return all.length() > 300 ? all.substring(0, 300) + "..." : all;
  }

  private boolean isSettled(Survey survey, Schema schema) {
    int[] fields = fields(survey, schema);
    return IntStream.range(0, fields.length)
        .allMatch(i -> fields[i] >= 0 && !survey.isOpen(fields[i], schema.type(i)));
  }

  private int[] fields(Survey survey, Schema schema) {
    List<String> names = survey.names();
    if (csv.isHeaderless()) {
      return IntStream.range(0, schema.size()).map(i -> i < names.size() ? i : -1).toArray();
    }
    List<String> distinct = ColumnNames.distinct(names);
    try {
      return schema.names().stream().mapToInt(name -> ColumnNames.find(name, distinct)).toArray();
    } catch (TufaException e) {
      throw file.fault(e);
    }
  }

  private @Nullable CsvLayout layout(List<String> wanted) {
    if (format == Format.JSON) {
      return null;
    }
    try (OpenFile open = file.open()) {
      CsvLayout layout = CsvSniffer.sniff(open.head(Math.max(1, csv.headerLine())), csv, wanted);
      if (csv.headerLine() > 0 && (layout.header() == null || layout.start() != csv.headerLine())) {
        throw new TufaException(
            ErrorCode.INVALID_PARAMETER,
            "The option header_line names line %d, which holds no names."
                .formatted(csv.headerLine()));
      }
      return layout;
    } catch (IOException e) {
      throw file.fault(e);
    } catch (TufaException e) {
      throw file.fault(e);
    }
  }

  private Survey survey(@Nullable CsvLayout layout, Predicate<Survey> enough) {
    Survey survey = new Survey(file, format, dialect, layout == null ? ',' : layout.delimiter());
    try (OpenFile open = file.open()) {
      survey.read(open, records(open, layout, List.of()), () -> enough.test(survey));
    } catch (IOException e) {
      throw file.fault(e);
    }
    return survey;
  }

  private Records records(OpenFile open, @Nullable CsvLayout layout, List<String> names)
      throws IOException {
    return layout == null
        ? new JsonRecords(open.text(), names)
        : new CsvRecords(open, layout, csv.skipNotes());
  }
}

package dev.tufa.formats.file;

import dev.tufa.formats.parquet.ParquetFile;
import dev.tufa.formats.rows.BatchReader;
import dev.tufa.formats.rows.Need;
import dev.tufa.formats.rows.RowFile;
import dev.tufa.formats.text.Settings;
import dev.tufa.formats.text.TextRows;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import dev.tufa.streaming.memory.MemoryBudget;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The rows of a file, or of all files that a pattern matches, in any format that Tufa reads. */
public final class DataFile {
  private static final String FILE_NAME = "filename";
  private static final Pattern OPTION =
      Pattern.compile("(\\w+) *= *('[^']*'|\"[^\"]*\"|,|[^\\s,'\"]+|\\t)[\\s,]*");

  private final List<String> names;
  private final List<RowFile> files = new ArrayList<>();
  private final boolean keepOrder;
  private final boolean givesName;

  private DataFile(List<Glob.Match> matches, @Nullable FileFormat fallback, Settings options) {
    names = matches.stream().map(Glob.Match::name).toList();
    for (Glob.Match match : matches) {
      FileFormat format =
          FileFormat.of(options, fallback == null ? FileFormat.ofName(match.path()) : fallback);
      files.add(
          format == FileFormat.PARQUET
              ? new ParquetFile(match.path(), options)
              : new TextRows(match.path(), format.text(), options));
    }
    keepOrder = options.flag("keep_order", false);
    givesName = options.flag(FILE_NAME, false);
    options.refuseUnread();
  }

  public static DataFile of(Path path, Map<String, String> options) {
    return of(path.toString(), Path::of, null, options);
  }

  /**
   * The format is the option {@code format}, or else the fallback, or else what each name suggests.
   *
   * @param access finds the file that a path means, or refuses it
   */
  public static DataFile of(
      String pattern,
      Function<String, Path> access,
      @Nullable FileFormat fallback,
      Map<String, String> options) {
    return new DataFile(Glob.expand(pattern, access), fallback, new Settings(options));
  }

  /** The columns of all files, each with a type that holds all its values. */
  public Schema inferSchema() {
    Map<String, String> spellings = new LinkedHashMap<>();
    Map<String, DataType> types = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (RowFile file : files) {
      for (Column column : file.inferSchema().columns()) {
        spellings.putIfAbsent(column.name().toLowerCase(Locale.ROOT), column.name());
        if (!file.isBlank(column.name())) {
          types.merge(column.name(), column.type(), DataFile::holdingBoth);
        }
      }
    }
    if (givesName && spellings.put(FILE_NAME, FILE_NAME) != null) {
      throw new TufaException(
          ErrorCode.INVALID_PARAMETER,
          "The option filename adds a column that the file has already.");
    }
    return new Schema(
        spellings.values().stream()
            .map(name -> new Column(name, types.getOrDefault(name, DataType.VARCHAR)))
            .toList());
  }

  private static DataType holdingBoth(DataType one, DataType other) {
    if (one.equals(other)) {
      return one;
    } else if (one.isNumeric() && other.isNumeric()) {
      return one.isInteger() && other.isInteger() ? DataType.BIGINT : DataType.DOUBLE;
    }
    return one.isTime() && other.isTime() ? DataType.TIMESTAMP : DataType.VARCHAR;
  }

  /** The rows in the files' order, as a schema's columns. See {@link RowFile#read}. */
  public BatchReader read(Schema schema) {
    return join(schema, (file, own) -> file.read(own, Need.ALL));
  }

  /**
   * The same, but a file of text whose first time column runs newest first is read from its end.
   */
  public BatchReader readOldestFirst(Schema schema, Need need) {
    return join(
        schema,
        (file, own) ->
            file instanceof TextRows && own.firstTimeColumn() >= 0 && !keepOrder
                ? new OldestFirstReader(file.read(own, need), timeOrder(own, own.firstTimeColumn()))
                : file.read(own, need));
  }

  /** All the rows by time, and those of one time in the order in which they were recorded. */
  public FileBatches load(Schema schema, int timeColumn, FileBatches.Watcher watcher) {
    return new FileBatches(
        () -> read(schema), timeOrder(schema, keepOrder ? -1 : timeColumn), watcher);
  }

  private BatchReader join(Schema schema, BiFunction<RowFile, Schema, BatchReader> reader) {
    int nameColumn = givesName ? schema.indexOf(FILE_NAME) : -1;
    if (givesName && (nameColumn < 0 || !schema.type(nameColumn).equals(DataType.VARCHAR))) {
      throw new TufaException(
          ErrorCode.INVALID_PARAMETER,
          "The option filename needs a VARCHAR column of that name, with no length.");
    }
    Schema own =
        schema.select(
            IntStream.range(0, schema.size()).filter(i -> i != nameColumn).boxed().toList());
    return new JoinedReader(names, index -> reader.apply(files.get(index), own), nameColumn);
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
}

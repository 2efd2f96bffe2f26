package dev.tufa.formats.text;

import dev.tufa.formats.rows.BatchReader;
import dev.tufa.formats.rows.FileFaults;
import dev.tufa.formats.rows.Need;
import dev.tufa.formats.rows.RowFile;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.LongUnaryOperator;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A CSV or JSON file to read, as people save it. What the options leave unsaid is learned from the
 * content, and where the content is ambiguous the error names the line and the option.
 */
public final class TextRows implements RowFile {
  private final TextFile file;
  private final Format format;
  private final Dialect dialect;
  private final CsvOptions csv;
  private final @Nullable String timeOption;
  private final boolean allowMissing;
  private final Set<String> blank = new HashSet<>();

  /** The layout that the inferred columns belong to. */
  private @Nullable CsvLayout inferred;

  public TextRows(Path path, Format format, Settings options) {
    this.format = format;
    dialect = Dialect.of(options);
    file = new TextFile(path, dialect.encoding());
    csv = format == Format.CSV ? CsvOptions.of(options) : CsvOptions.NONE;
    timeOption =
        Stream.of("epoch_unit", "time_zone", "date_order")
            .filter(name -> options.find(name) != null)
            .findFirst()
            .orElse(null);
    allowMissing = options.flag("allow_missing_columns", false);
  }

  /** Reads the whole file, to find the narrowest types. */
  @Override
  public Schema inferSchema() {
    inferred = layout(List.of());
    Survey survey = survey(inferred, all -> false);
    List<String> names = ColumnNames.distinct(survey.names());
    List<Column> columns = new ArrayList<>();
    for (int field = 0; field < names.size(); field++) {
      ColumnProfile profile = survey.profile(field);
      if (profile.isEmpty()) {
        blank.add(names.get(field));
      }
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

  @Override
  public boolean isBlank(String column) {
    return blank.contains(column);
  }

  @Override
  public BatchReader read(Schema schema, Need need) {
    CsvLayout layout = inferred != null ? inferred : layout(schema.names());
    Survey survey = survey(layout, seen -> isSettled(seen, schema));
    int[] fields = fields(survey, schema);
    for (int i = 0; i < fields.length; i++) {
      if (fields[i] < 0 && !allowMissing && !survey.names().isEmpty()) {
        throw file.fault(FileFaults.noColumn(schema.column(i).name(), survey.names()));
      }
    }
    if (timeOption != null && schema.firstTimeColumn() < 0 && survey.rows() > 0) {
      throw file.fault(
          new TufaException(
              ErrorCode.INVALID_PARAMETER,
              ("The option %s is for times, and none of the columns %s is read as one. Leave it out,"
                      + " or COPY the file into a stream that has a TIMESTAMP column.")
                  .formatted(timeOption, FileFaults.excerpt(schema.names()))));
    }
    Dialect[] dialects = new Dialect[fields.length];
    Arrays.setAll(
        dialects, i -> fields[i] < 0 ? dialect : survey.dialect(fields[i], schema.type(i)));
    Function<Supplier<LongUnaryOperator>, RowDecoder> decoders =
        localTimes -> {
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
                        localTimes.get());
          }
          return new RowDecoder(columns);
        };
    Supplier<BatchReader> plain =
        () ->
            opened(
                open -> {
                  Records split = records(open, layout, survey.names());
                  Records records = layout == null ? split : new RecordsAhead(split);
                  return new DecodingReader(
                      file,
                      open,
                      records,
                      decoders.apply(() -> localTimes(records, schema, fields)),
                      schema);
                });
    // Which of a zone's repeated hours is meant depends on the rows before.
    if (layout == null || !dialect.isUtc()) {
      return plain.get();
    }
    Supplier<RowDecoder> inUtc = () -> decoders.apply(LongUnaryOperator::identity);
    return opened(
        open ->
            new CsvBlocks(
                file, open, new CsvBlocks.Source(schema, layout, csv.skipNotes(), inUtc, plain)));
  }

  private interface Opener {
    BatchReader read(OpenFile open) throws IOException;
  }

  private BatchReader opened(Opener opener) {
    try {
      return opener.read(file.open());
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
        : new CsvRecords(open.textFrom(layout.start()), layout, csv.skipNotes(), null);
  }
}

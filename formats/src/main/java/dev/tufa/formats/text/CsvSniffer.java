package dev.tufa.formats.text;

import static java.util.Collections.frequency;
import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.groupingBy;

import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader.CsvReaderBuilder;
import dev.tufa.formats.text.ColumnProfile.Look;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Finds a CSV file's delimiter and header in its first lines, by the rule in docs/files.md. */
final class CsvSniffer {
  /** In a tie the first wins, because commas also turn up in numbers. */
  private static final String DELIMITERS = "\t;|,";

  private static final Pattern TIME_NAME = Pattern.compile("(?i)(time|date|stamp) ?($|[(\\[])");

  private final List<CsvLine> lines = new ArrayList<>();
  private final List<CsvLine> table;
  private final CsvLayout bare;
  private boolean broken;

  /** {@code wanted} names the columns that will be read, if they are known. */
  static CsvLayout sniff(String head, CsvOptions options, List<String> wanted) {
    String found = head.matches("(?is)sep=[^\"\n]\n.*") ? head.substring(4, 5) : DELIMITERS;
    String tried = options.delimiter() == null ? found : options.delimiter().toString();
    char unused = tried.length() == 1 ? tried.charAt(0) : '\0';
    return tried
        .chars()
        .filter(c -> head.indexOf(c) >= 0)
        .mapToObj(c -> new CsvSniffer(head, (char) c))
        .filter(CsvSniffer::cuts)
        .max(comparing(CsvSniffer::rank))
        .orElseGet(() -> new CsvSniffer(head, unused))
        .layout(options, wanted);
  }

  private CsvSniffer(String head, char delimiter) {
    boolean padded =
        delimiter != ' '
            && Stream.of(delimiter + " \"", "\" " + delimiter, "\" \n").anyMatch(head::contains);
    CsvReaderBuilder parser = CsvCells.parser(delimiter).trimWhitespacesAroundQuotes(padded);
    CsvCells handler = new CsvCells();
    boolean afterGap = false;
    try {
      for (Cells cells : parser.build(handler, head)) {
        CsvLine line = CsvLine.of(cells, handler.line(), afterGap);
        afterGap = line.width() == 0;
        if (!afterGap && !line.isFrame()) {
          lines.add(line);
        }
      }
    } catch (CsvParseException e) {
      broken = true; // The head may end inside quotes. A real fault shows when the rows are read.
    }
    Stream<CsvLine> plain = lines.stream().filter(line -> !line.isRemark());
    Collection<List<CsvLine>> bySize = plain.collect(groupingBy(CsvLine::size)).values();
    table = bySize.stream().max(comparing(CsvSniffer::weigh)).orElse(lines);
    int width = table.isEmpty() ? 0 : table.get(0).size();
    List<Look> columns = IntStream.range(0, width).mapToObj(this::column).toList();
    bare = new CsvLayout(delimiter, parser, columns, null, width == 0 ? 1 : lines.get(0).number());
  }

  /** Values count first, and then lines that were cut. */
  private static long weigh(List<CsvLine> some) {
    return some.stream().mapToLong(line -> line.values() * 1000 + (line.size() > 1 ? 1 : 0)).sum();
  }

  private long rank() {
    return (bare.columns().size() > 1 ? (long) table.size() << 40 : 0) + weigh(table);
  }

  /** Whether the delimiter is more than a mark in some values of a single column. */
  private boolean cuts() {
    List<CsvLine> cut = lines.stream().filter(line -> line.size() > 1).toList();
    Stream<String> joined = cut.stream().map(l -> String.join(bare.delimiter() + "", l.fields()));
    return broken
        || (!cut.isEmpty() && cut.get(0).equals(lines.get(0)))
        || ((cut.size() * 2 > lines.size() || (cut.size() > 1 && weigh(cut) > 1000))
            && !joined.allMatch(text -> NumberText.normalise(text, ',') != null));
  }

  /** What a column mostly holds: times from the first of them on, or else in the lower lines. */
  private Look column(int field) {
    List<Look> all = table.stream().map(line -> line.look(field)).toList();
    List<Look> timed = all.subList(Math.max(0, all.indexOf(Look.TIME)), all.size());
    int untimed = (int) table.stream().takeWhile(line -> !line.looks().contains(Look.TIME)).count();
    List<Look> lower = all.subList(Math.max(untimed % all.size(), all.size() / 2), all.size());
    int times = frequency(timed, Look.TIME);
    return times > frequency(timed, Look.DECIMAL) && times * 2 >= frequency(timed, Look.TEXT)
        ? Look.TIME
        : Stream.of(Look.DECIMAL, Look.BOOLEAN, Look.TEXT)
            .filter(lower::contains)
            .max(comparing(look -> frequency(lower, look)))
            .orElse(Look.NOTHING);
  }

  private CsvLayout layout(CsvOptions options, List<String> wanted) {
    List<CsvLine> above = lines.stream().takeWhile(line -> !startsRows(line)).toList();
    // A stream's own columns are never taken by position unasked.
    boolean byNumber = wanted.stream().allMatch(name -> name.matches("column\\d+"));
    boolean headless =
        above.isEmpty() && bare.columns().contains(Look.TIME) && options.isOpen() && byNumber;
    if (lines.isEmpty() || options.isHeaderless() || headless) {
      return bare;
    }
    CsvLine row = above.size() < lines.size() ? lines.get(above.size()) : table.get(0);
    List<CsvLine> rivals = above.stream().filter(line -> couldName(line, row)).toList();
    CsvLine header =
        rivals.stream()
            .filter(line -> ColumnNames.findsAll(wanted, line.fields()))
            .findFirst()
            .or(() -> rivals.stream().max(comparing(this::merit)).filter(l -> isSure(l, rivals)))
            // A logger that gained a channel wrote a shorter header first.
            .flatMap(last -> above.stream().filter(line -> last.repeats(line)).findFirst())
            .orElse(
                options.header() == null ? null : rivals.isEmpty() ? table.get(0) : rivals.get(0));
    header = options.headerLine() > 0 ? lines.get(0) : header;
    if (header == null) {
      throw new TufaException(
          ErrorCode.INVALID_VALUE,
          ("Line %d looks like values, and it is unclear which line names them. Add the option"
                  + " header = false if none does, or else header_line with its number.")
              .formatted(row.number()));
    }
    return new CsvLayout(bare.delimiter(), bare.parser(), bare.columns(), header, header.number());
  }

  /**
   * A lone date, or a label with a value, is a title. A time with a number is a row of some table.
   */
  private boolean startsRows(CsvLine line) {
    boolean lone = line.values() == 1 && line.words() == (line.look(0) == Look.TEXT ? 1 : 0);
    boolean title = lone && bare.columns().size() > line.words() + 1;
    return (bare.looksLikeRow(line) && !bare.isLabelled(line) && !title)
        || (line.look(0).isValue() && line.looks().containsAll(List.of(Look.TIME, Look.DECIMAL)));
  }

  private boolean couldName(CsvLine line, CsvLine row) {
    return (line.values() == 0 || line.look(Math.max(0, bare.lead())) == Look.TEXT)
        && line.width() >= Math.min(2, table.get(table.size() - 1).width())
        && (line.size() == bare.columns().size()
            || (row.width() <= line.size() && line.width() <= row.size()));
  }

  /** The most words win. In a tie, a name such as "time" does, and then an empty line above. */
  private long merit(CsvLine line) {
    int named = TIME_NAME.matcher(line.field(bare.lead())).find() ? 2 : 0;
    int apart = line.afterGap() && bare.rulesOut(line) ? 1 : 0;
    return line.isComment() ? 0 : line.words() * 4 + named + apart;
  }

  /** A header that could be a row has no rival above it; where all is text, not even a title. */
  private boolean isSure(CsvLine header, List<CsvLine> rivals) {
    int at = lines.indexOf(header);
    boolean apart =
        !header.isComment() && (at == 0 || header.afterGap() || lines.get(at - 1).isComment());
    return bare.rulesOut(header) || (header.equals(rivals.get(0)) && (apart || bare.lead() >= 0));
  }
}

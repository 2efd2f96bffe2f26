package dev.tufa.adapter.plan;

import com.google.common.math.LongMath;
import dev.tufa.adapter.expression.Bindings;
import dev.tufa.storage.column.ColumnFile;
import dev.tufa.storage.column.FileScan;
import dev.tufa.storage.column.ScanRequest;
import dev.tufa.storage.column.ScanRequest.Between;
import dev.tufa.storage.column.ScanRequest.Condition;
import dev.tufa.storage.column.ScanRequest.Kind;
import dev.tufa.storage.column.ScanRequest.Reading;
import dev.tufa.storage.column.StripeScan;
import dev.tufa.storage.job.OffsetColumn;
import dev.tufa.storage.log.HistoryReader;
import dev.tufa.storage.log.LogEntry;
import dev.tufa.storage.log.StreamLog;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.ColumnSubset;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads a scan's rows in order of arrival: from the stream's column files, which give only what the
 * plan needs, and then from the rest of its log. The batches never change.
 */
final class ScanRun implements AutoCloseable {
  private final Plan.Scan scan;
  private final Execution execution;
  private final HistoryReader reader;
  private final long fromOffset;
  private final List<ColumnFile> files;
  private final List<Condition> bounds = new ArrayList<>();
  private @Nullable FileScan fileScan;
  private UnaryOperator<Batch> fromFiles = UnaryOperator.identity();

  private ScanRun(Program program, Plan.Scan scan, Execution execution) {
    this.scan = scan;
    this.execution = execution;
    StreamLog log = scan.stream().log();
    Bindings bindings = execution.bindings();
    int offset = scan.stream().schema().size();
    long end =
        Math.min(
            execution.endOf(log),
            LongMath.saturatedAdd(program.highest(scan, offset, bindings), 1));
    long lowest = program.lowest(scan, offset, bindings);
    long minTime = program.lowest(scan, scan.stream().timeColumn(), bindings);
    long maxTime = program.highest(scan, scan.stream().timeColumn(), bindings);
    if (minTime > Long.MIN_VALUE || maxTime < Long.MAX_VALUE) {
      bounds.add(new Between(scan.stream().timeColumn(), minTime, maxTime));
    }
    reader =
        log.history(
            scan.stream().layout(),
            lowest == Long.MIN_VALUE ? -1 : Math.max(0, lowest),
            end,
            minTime,
            maxTime,
            execution.viewOf(log));
    fromOffset = reader.nextOffset();
    files = new ArrayList<>(reader.takeFiles());
    if (!files.isEmpty()) {
      execution.workspace().closeAtEnd(this::close);
    }
  }

  static boolean isMostlyInFiles(Plan.Scan scan, Execution execution) {
    StreamLog log = scan.stream().log();
    return log.compactedOffset() - log.startOffset() > execution.endOf(log) - log.compactedOffset();
  }

  /** Rows with the scan's columns. In those from files, the columns that nothing reads are NULL. */
  static ScanRun ofRows(Program program, Plan.Scan scan, Execution execution) {
    return ofRows(program, scan, true, execution);
  }

  /** The same, but without {@code seeksLeaders} the files give all rows that pass the filters. */
  static ScanRun ofRows(
      Program program, Plan.Scan scan, boolean seeksLeaders, Execution execution) {
    ScanRun run = new ScanRun(program, scan, execution);
    if (!run.files.isEmpty()) {
      ScanUse use = program.useOf(scan);
      ScanUse.Conditions conditions = use.conditions(execution.bindings());
      IntPredicate isRead = program.isRead(scan);
      run.request(
          IntStream.range(0, scan.schema().size())
              .filter(isRead)
              .mapToObj(column -> new Reading(column, Kind.VALUE))
              .toList(),
          conditions.all(),
          seeksLeaders && conditions.isExact() ? use.leaders(program, execution.bindings()) : null,
          false);
      run.fromFiles = new ColumnSubset(scan.schema(), isRead)::widen;
    }
    return run;
  }

  /** A row from its files may stand for many. */
  static ScanRun ofSummaries(
      Program program,
      Plan.Scan scan,
      List<Reading> readings,
      List<Condition> conditions,
      Execution execution) {
    ScanRun run = new ScanRun(program, scan, execution);
    run.request(readings, conditions, null, true);
    return run;
  }

  private void request(
      List<Reading> readings,
      List<Condition> conditions,
      ScanRequest.@Nullable Leaders leaders,
      boolean summarises) {
    List<Condition> all = new ArrayList<>(bounds);
    conditions.stream().filter(condition -> !isWithinBounds(condition)).forEach(all::add);
    ScanRequest request =
        new ScanRequest(readings, fromOffset, reader.endOffset(), all, leaders, summarises);
    fileScan = new FileScan(files, request, ParallelRun.POOL);
  }

  private boolean isWithinBounds(Condition condition) {
    return !bounds.isEmpty()
        && bounds.get(0) instanceof Between times
        && condition instanceof Between range
        && range.column() == times.column()
        && range.low() <= times.low()
        && range.high() >= times.high();
  }

  /** The next rows, about as many as wanted if that is more than usual; or null at the end. */
  @Nullable Batch next(int wantedRows) {
    if (fileScan != null) {
      Batch rows = fileScan.next(wantedRows, execution::checkCancelled);
      if (rows != null) {
        return fromFiles.apply(rows);
      }
      fileScan = null;
      close();
    }
    return nextOfLog(wantedRows);
  }

  /**
   * In place of {@link #next}: what is wanted of the next stripe, with only the columns that are
   * read. After the last come null and then {@link #nextOfLog}.
   */
  @Nullable StripeScan nextStripe() {
    return fileScan == null ? null : fileScan.nextStripe();
  }

  /** See {@link FileScan#keepOrderWithin}. */
  boolean keepsOrderWithin(List<Integer> columns) {
    return FileScan.keepOrderWithin(files, columns);
  }

  @Nullable Batch nextOfLog(int wantedRows) {
    LogEntry entry = reader.next(wantedRows);
    return entry == null
        ? null
        : scan.withOffset() ? new OffsetColumn().addTo(entry) : entry.rows();
  }

  /** Lets go of the files. */
  @Override
  public synchronized void close() {
    files.forEach(ColumnFile::close);
    files.clear();
  }
}

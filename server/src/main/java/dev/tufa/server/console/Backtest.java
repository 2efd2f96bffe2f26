package dev.tufa.server.console;

import com.google.common.hash.Hashing;
import dev.tufa.adapter.catalog.Blueprint;
import dev.tufa.adapter.catalog.CreateStatement;
import dev.tufa.adapter.catalog.Draft;
import dev.tufa.adapter.catalog.Preview;
import dev.tufa.adapter.catalog.SystemTables;
import dev.tufa.server.console.Findings.Finding;
import dev.tufa.storage.job.Feeder;
import dev.tufa.storage.job.JobPlan;
import dev.tufa.storage.log.LogReader;
import dev.tufa.storage.log.StreamLog;
import dev.tufa.storage.store.LogSpec;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import dev.tufa.streaming.memory.MemoryBudget;
import dev.tufa.streaming.operator.RowProblems;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What saving a rule would do, and what it finds in the stored rows, beside what the saved rule of
 * its name has found. The rule's own pipeline replays the log with its clock, as its job would, so
 * late rows and open windows come out the same.
 */
final class Backtest {
  private static final int MOST_FINDINGS = 1_000_000;
  private static final int LISTED = 5000;

  /**
   * @param run false to be told the effect alone
   */
  record Request(String sql, boolean run) {}

  /**
   * @param isOnlyHere whether the other side has nothing of that key, time and state
   */
  record Compared(Finding finding, boolean isOnlyHere) {}

  record Side(long count, long onlyHere, List<Compared> newest) {}

  /**
   * @param found null if the rule was not run, or is of a kind that cannot be
   */
  record Answer(
      String kind,
      String name,
      Draft.Effect effect,
      @Nullable String source,
      List<String> keys,
      @Nullable Side found,
      @Nullable Side saved) {}

  /** The findings of one rule: the newest in full, and the others as hashes. */
  private static final class Tally {
    private final LongArrayList hashes = new LongArrayList();
    private final Page<Finding> newest =
        new Page<>(0, LISTED, Comparator.comparingLong(Finding::time).reversed());

    void add(Finding finding) {
      if (hashes.size() == MOST_FINDINGS) {
        throw new TufaException(
            ErrorCode.LIMIT_EXCEEDED, "There are over a million findings, too many to compare.");
      }
      hashes.add(hash(finding));
      newest.add(finding);
    }

    /** A metric's name is its text, which an edit changes, so it is left out. */
    private static long hash(Finding finding) {
      String state = finding.since() == null ? "" : finding.what();
      return Hashing.farmHashFingerprint64()
          .hashUnencodedChars(finding.time() + state + finding.key())
          .asLong();
    }

    Side beside(@Nullable Tally other) {
      LongSet others = new LongOpenHashSet(other == null ? hashes : other.hashes);
      return new Side(
          hashes.size(),
          hashes.longStream().filter(hash -> !others.contains(hash)).count(),
          newest.items().stream().map(it -> new Compared(it, !others.contains(hash(it)))).toList());
    }
  }

  private Backtest() {}

  static Answer answer(Visit visit, Request request) {
    Draft draft = new CreateStatement(visit.catalog, request.sql).draft(visit.access);
    Blueprint blueprint = draft.blueprint();
    String kind = draft.kind().toLowerCase(Locale.ROOT);
    if (!request.run || blueprint == null || blueprint.preview() == null) {
      return new Answer(kind, draft.name(), draft.effect(), null, List.of(), null, null);
    }
    Tally found = replay(visit, blueprint.preview(), Objects.requireNonNull(blueprint.log()));
    Tally saved =
        visit
            .scope
            .find(draft.name())
            .flatMap(listing -> Rule.of(visit.scope, listing))
            .map(rule -> read(visit, rule))
            .orElse(null);
    return new Answer(
        kind,
        draft.name(),
        draft.effect(),
        blueprint.dependencies().iterator().next(),
        blueprint.preview().keys(),
        found.beside(saved),
        saved == null ? null : saved.beside(found));
  }

  private static Tally replay(Visit visit, Preview rule, LogSpec output) {
    Tally tally = new Tally();
    JobPlan plan = rule.create(new HashMap<>());
    if (plan == null) {
      return tally;
    }
    StreamLog input = Objects.requireNonNull(output.source());
    LogReader reader =
        input.read(Objects.requireNonNullElse(plan.input(), input.layout()), input.start());
    reader.stopAt(input.end());
    Feeder feeder =
        new Feeder(
            plan.pipeline(),
            List.of(new Feeder.Input(reader, plan.withOffset())),
            RowProblems.IGNORED);
    Findings findings = new Findings(output.schema(), output.timeColumn(), rule.keys());
    Consumer<Batch> keep =
        rows -> IntStream.range(0, rows.size()).forEach(i -> tally.add(findings.of(rows.row(i))));
    for (Batch rows = feeder.step(); rows != null; rows = feeder.step()) {
      keep.accept(rows);
      visit.requireWanted();
      if (plan.pipeline().memoryBytes() > MemoryBudget.REQUESTS.bytes()) {
        throw new TufaException(
            ErrorCode.LIMIT_EXCEEDED,
            "The rule keeps more state than a backtest may. Save it under a new name, to try it.");
      }
    }
    // The saved rule would ask for this tick at once.
    if (plan.pipeline().nextDeadline() <= visit.now) {
      keep.accept(plan.pipeline().tick(visit.now, RowProblems.IGNORED));
    }
    return tally;
  }

  private static Tally read(Visit visit, Rule rule) {
    SystemTables.catchUp(visit.catalog.store(), rule.derived().job(), System.nanoTime());
    Tally tally = new Tally();
    Findings findings = rule.findings();
    Findings.scan(visit, rule.log(), Map.of(), (row, offset) -> tally.add(findings.of(row)));
    return tally;
  }
}

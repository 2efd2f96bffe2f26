package dev.tufa.adapter.pattern;

import static dev.tufa.adapter.catalog.SystemTables.number;
import static dev.tufa.adapter.catalog.SystemTables.text;

import com.google.common.cache.CacheBuilder;
import com.google.common.hash.Hashing;
import dev.tufa.adapter.catalog.Blueprint;
import dev.tufa.adapter.catalog.Catalog;
import dev.tufa.adapter.catalog.Creation;
import dev.tufa.adapter.catalog.ObjectKind;
import dev.tufa.adapter.catalog.Reliance;
import dev.tufa.adapter.catalog.StorageOptions;
import dev.tufa.adapter.catalog.SystemTables;
import dev.tufa.adapter.notice.Wording;
import dev.tufa.adapter.parse.SqlReader;
import dev.tufa.adapter.parse.WithClause;
import dev.tufa.adapter.relation.RowsRelation;
import dev.tufa.adapter.rule.Derived;
import dev.tufa.adapter.session.Result;
import dev.tufa.storage.job.JobStats;
import dev.tufa.storage.job.Problem;
import dev.tufa.storage.store.CatalogEntry;
import dev.tufa.storage.store.Store;
import dev.tufa.streaming.batch.BatchBuilder;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.pattern.Condition;
import dev.tufa.streaming.pattern.MatcherSettings;
import dev.tufa.streaming.pattern.PatternDefinition;
import dev.tufa.streaming.pattern.PatternMatcher;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** {@code CREATE PATTERN name ON source [PARTITION BY ...] MATCH ... WITHIN ... DEFINE ...}. */
public final class PatternKind implements ObjectKind {
  private static final String[] OPTIONS =
      Stream.of(
              List.of(Wording.MESSAGE, "selection", "mapping_table"),
              PatternInput.OPTIONS,
              Derived.OPTIONS)
          .flatMap(List::stream)
          .toArray(String[]::new);

  private static final String FINGERPRINT = "fingerprint";

  private final PatternGroups groups = new PatternGroups();

  /** Patterns come in thousands that differ in little, and planning is most of what one costs. */
  private final Map<List<Object>, Condition> compiled =
      CacheBuilder.newBuilder().maximumSize(10_000).<List<Object>, Condition>build().asMap();

  private static final class RunningPattern extends Derived implements Wording.Source {
    private final PatternDefinition definition;
    private final PatternGroups.Group group;
    private final int number;
    private final String fingerprint;
    private final Wording wording;

    RunningPattern(
        Store store,
        CatalogEntry entry,
        PatternInput input,
        PatternDefinition definition,
        Wording wording,
        PatternGroups.Group group) {
      super(
          store,
          entry,
          input.rows(),
          input.settings().input().select(input.settings().keyColumns()).names(),
          facts -> MatcherPipeline.alone(input, definition));
      this.definition = definition;
      this.group = group;
      this.wording = wording;
      number = Math.toIntExact(entry.id());
      fingerprint = fingerprint(entry, input);
    }

    @Override
    public Wording wording() {
      return wording;
    }

    @Override
    public String explain() {
      return "%s within %s, %s\n%s"
          .formatted(
              relation().name(),
              PatternDefinition.words(definition.withinMillis()),
              definition.selection() == PatternDefinition.Selection.ALL
                  ? "every combination"
                  : "next rows only",
              group.explain(number).stripTrailing());
    }

    @Override
    protected void beforeChange(WithClause changes) {
      if (changes.asMap().containsKey("max_state_bytes")) {
        throw changes.invalid(
            "max_state_bytes",
            "decides which patterns run together, so change it with CREATE OR REPLACE");
      }
      group.change(changes);
    }

    @Override
    public Result.Updated alter(SqlReader reader) {
      Result.Updated result = super.alter(reader);
      group.resume();
      return result;
    }

    @Override
    public Succession succession() {
      return new Succession(
          Map.of(FINGERPRINT, fingerprint, PatternInput.GROUP, group.lastingIdentity()),
          group.succession());
    }

    @Override
    public void succeeded() {
      group.retire();
    }

    @Override
    public void dropped() {
      group.remove(number);
    }
  }

  @Override
  public String keyword() {
    return "PATTERN";
  }

  @Override
  public Reliance reliance() {
    return Reliance.WHOLE_ROWS;
  }

  @Override
  public Blueprint design(Creation creation) {
    if (!creation.restoring()) {
      creation.properties().keySet().removeAll(Set.of(FINGERPRINT, PatternInput.GROUP));
    }
    PatternClauses clauses = new PatternClauses(creation);
    clauses.source.refuseClashWith(MatcherSettings.RESULTS);
    WithClause options = clauses.options;
    options.allowOnly(OPTIONS);
    StepCompiler steps =
        new StepCompiler(
            clauses,
            creation.scope().functions(),
            options.bool("mapping_table").orElse(true),
            compiled);
    PatternDefinition definition =
        new PatternDefinition(
            creation.name(),
            clauses.expression,
            clauses.withinMillis,
            clauses.defines.stream().map(steps::compile).toList(),
            clauses.period,
            chooses(options, "selection", "all", "next")
                ? PatternDefinition.Selection.NEXT
                : PatternDefinition.Selection.ALL,
            clauses.leastProbability);
    PatternInput input = PatternInput.of(creation, clauses, groups);
    PatternMatcher.check(input.settings(), definition);
    Schema output = input.settings().output();
    Wording wording =
        Wording.plain(
                creation.name(), output, 0, clauses.source.keyNames(), input.rows().stream().name())
            .ofRule(List.of(), values -> "", options);
    Store store = creation.catalog().store();
    return new Blueprint(
        input.rows().logOf(output, 0),
        Set.of(clauses.source.relation().name()),
        entry -> {
          RunningPattern pattern =
              new RunningPattern(
                  store,
                  entry,
                  input,
                  definition,
                  wording,
                  groups.groupFor(store, input, store.job(entry).source(), creation.restoring()));
          pattern.group.add(
              pattern.number,
              definition,
              pattern.job(),
              pattern.fingerprint,
              StorageOptions.job(StorageOptions.altered(entry), input.jobOptions()));
          return pattern;
        });
  }

  private static String fingerprint(CatalogEntry entry, PatternInput input) {
    String clauses = entry.definition().ddl() + input.identity();
    return entry
        .definition()
        .properties()
        .getOrDefault(FINGERPRINT, Hashing.murmur3_128().hashUnencodedChars(clauses).toString());
  }

  /** Whether an option that takes one of two words has the {@code other}. */
  static boolean chooses(WithClause options, String name, String usual, String other) {
    String word = options.text(name).orElse(usual);
    if (!word.equalsIgnoreCase(usual) && !word.equalsIgnoreCase(other)) {
      throw options.invalid(name, "must be '%s' or '%s'".formatted(usual, other));
    }
    return word.equalsIgnoreCase(other);
  }

  @Override
  public void reopened(Catalog catalog) {
    groups.startWaiting();
  }

  @Override
  public void restored(Catalog catalog) {
    groups.restored(catalog.store());
  }

  @Override
  public List<RowsRelation> systemTables(Catalog catalog) {
    Schema columns =
        Schema.of(
            text("name"),
            text("status"),
            text("last_error"),
            number("key_count"),
            number("row_count"),
            number("late_count"),
            number("rejected_count"),
            number("match_count"),
            number("node_count"),
            number("shared_node_count"),
            number("snapshot_offset"),
            number("memory_bytes"));
    return List.of(
        SystemTables.of("patterns", columns, catalog, RunningPattern.class, PatternKind::describe));
  }

  private static void describe(RunningPattern pattern, BatchBuilder rows) {
    JobStats stats = pattern.stats();
    PatternMatcher.Sharing sharing = pattern.group.sharing(pattern.number);
    String lastError = stats.lastError();
    if (lastError == null && stats.failedCount() > 0) {
      lastError =
          pattern.job().problems().stream()
              .filter(problem -> problem.kind() == Problem.Kind.REJECTED)
              .map(Problem::cause)
              .reduce(null, (older, newer) -> newer);
    }
    rows.addRow(
        pattern.relation().name(),
        stats.status(),
        lastError,
        stats.keyCount(),
        stats.rowCount(),
        stats.lateCount(),
        stats.failedCount(),
        stats.outputCount(),
        (long) sharing.nodes(),
        (long) sharing.shared(),
        stats.snapshotOffset(),
        stats.memoryBytes());
  }
}

package dev.tufa.adapter.pattern;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Joiner;
import com.google.common.math.LongMath;
import dev.tufa.adapter.catalog.Creation;
import dev.tufa.adapter.catalog.Pins;
import dev.tufa.adapter.catalog.Redefinition;
import dev.tufa.adapter.catalog.StorageOptions;
import dev.tufa.adapter.expression.JsonObject;
import dev.tufa.adapter.parse.Fragment;
import dev.tufa.adapter.parse.SqlText;
import dev.tufa.adapter.parse.WithClause;
import dev.tufa.adapter.relation.Relation;
import dev.tufa.adapter.rule.RowExpression;
import dev.tufa.adapter.rule.RuleArithmetic;
import dev.tufa.adapter.rule.RuleProgram;
import dev.tufa.adapter.rule.RuleSource;
import dev.tufa.storage.job.JobOptions;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.memory.MemoryBudget;
import dev.tufa.streaming.pattern.MatcherSettings;
import dev.tufa.streaming.pattern.Uncertainty;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Everything about a pattern but its steps: the rows that it reads, and how. Patterns with the same
 * {@code identity} share a matcher.
 */
record PatternInput(
    RuleProgram rows,
    MatcherSettings settings,
    JobOptions jobOptions,
    String version,
    String identity) {
  /** A pattern's keys stay on the heap. These are part of the identity that is stored. */
  private static final JobOptions DEFAULTS =
      new JobOptions(
          JobOptions.AUTOMATIC,
          10_000_000,
          JobOptions.DEFAULT.maxFrameRows(),
          JobOptions.AUTOMATIC,
          JobOptions.DEFAULT.retention());

  /** The property with the identity of a matcher that has outlasted a change to its source. */
  static final String GROUP = "group";

  static final List<String> OPTIONS =
      List.of("transitions", "time_zone", "max_partial_matches", "sharing");

  private static final long DEFAULT_MAX_PARTIAL_MATCHES = 100_000;
  private static final int MOST_PARTIAL_MATCHES = 1 << 28;

  static PatternInput of(Creation creation, PatternClauses clauses, PatternGroups groups) {
    RuleSource source = clauses.source;
    WithClause options = clauses.options;
    Schema shown = source.relation().schema();
    Items items = new Items(creation, source.relation());
    int time =
        source.time().type().kind() == DataType.Kind.DATE
            ? items.add("CAST(" + SqlText.name(source.time().name()) + " AS TIMESTAMP)")
            : shown.indexOf(source.time().name());
    int probability = clauses.probability == null ? -1 : items.addProbability(clauses.probability);
    PatternClauses.Transitions transitions = clauses.transitions;
    int context =
        transitions == null || transitions.context() == null
            ? -1
            : items.addContext(transitions.context());
    List<Integer> keys = source.keyNames().stream().map(shown::indexOf).toList();
    // The same text means other rows once the source has been changed.
    String version =
        creation.properties().getOrDefault(Redefinition.RENEWAL, "")
            + source.definition()
            + Joiner.on(' ')
                .withKeyValueSeparator('=')
                .join(Pins.of(creation.scope(), Set.of(source.relation().name())));
    RuleProgram rows =
        groups
            .planned(items.sql(), keys, version)
            .filter(running -> creation.occasion() != Creation.Occasion.TRYING)
            .orElseGet(
                () -> {
                  items.checks.forEach(Runnable::run);
                  return RuleProgram.of(creation, source, items.sql()).beforeStage();
                });
    List<Column> columns = new ArrayList<>(rows.program().columns().columns());
    columns.set(time, new Column(source.time().name(), columns.get(time).type()));
    Schema input = new Schema(columns);

    boolean filtered = PatternKind.chooses(options, "transitions", "literal", "filtered");
    if (filtered && (transitions == null || probability < 0)) {
      throw options.invalid("transitions", "needs PROBABILITY and TRANSITIONS");
    }
    Uncertainty.Chain chain = null;
    String digest = "";
    if (transitions != null) {
      FrozenTransitions frozen =
          FrozenTransitions.of(creation, transitions, context < 0 ? null : input.type(context));
      chain =
          new Uncertainty.Chain(
              frozen.table(), shown.indexOf(transitions.area().name()), context, filtered);
      digest = List.of(frozen.digest(), chain.areaColumn(), filtered).toString();
    }
    int id = clauses.id == null ? -1 : shown.indexOf(clauses.id.name());

    JobOptions job = StorageOptions.job(options, DEFAULTS);
    boolean automatic = job.maxStateBytes() == JobOptions.AUTOMATIC;
    JsonObject json = new JsonObject(shown.columns());
    MatcherSettings settings =
        new MatcherSettings(
            input,
            json::format,
            time,
            keys,
            new Uncertainty(probability, id, chain),
            options
                .value("time_zone", "a zone such as 'Asia/Shanghai'", ZoneId::of)
                .orElse(ZoneOffset.UTC),
            rows.stream().timing().idleTimeoutMillis(),
            maxPartialMatches(options),
            automatic ? MemoryBudget.RULES.bytes() / 2 : job.maxStateBytes());
    String identity =
        Stream.of(
                items.asWritten() + version,
                rows.tableClock(),
                source.keyNames(),
                List.of(probability, id, digest, settings.zone(), settings.maxPartialMatches()),
                job,
                options.bool("sharing").orElse(true)
                    ? ""
                    : creation.name().toLowerCase(Locale.ROOT))
            .map(Object::toString)
            .collect(joining("\n"));
    // The matcher stops the one pattern that holds too much, before the job would stop them all.
    long jobBytes =
        automatic ? JobOptions.AUTOMATIC : LongMath.saturatedMultiply(job.maxStateBytes(), 2);
    return new PatternInput(
        rows,
        settings,
        new JobOptions(
            job.snapshotEveryRows(), job.maxKeys(), job.maxFrameRows(), jobBytes, job.retention()),
        version,
        creation.properties().getOrDefault(GROUP, identity));
  }

  private static int maxPartialMatches(WithClause options) {
    long most = options.integer("max_partial_matches").orElse(DEFAULT_MAX_PARTIAL_MATCHES);
    if (most < 1 || most > MOST_PARTIAL_MATCHES) {
      throw options.invalid("max_partial_matches", "must be from 1 to " + MOST_PARTIAL_MATCHES);
    }
    return (int) most;
  }

  /** The columns that the matcher needs besides the source's own. */
  private static final class Items {
    /** Each reports a mistake at the place where the user made it. */
    final List<Runnable> checks = new ArrayList<>();

    private final Creation creation;
    private final Relation source;
    private final List<String> expressions = new ArrayList<>();
    private final List<String> written = new ArrayList<>();

    Items(Creation creation, Relation source) {
      this.creation = creation;
      this.source = source;
    }

    int add(String expression) {
      return add(expression, expression);
    }

    private int add(String expression, String asWritten) {
      String alias = " AS \"_pattern " + expressions.size() + "\"";
      expressions.add(", " + expression + alias);
      written.add(", " + asWritten + alias);
      return source.schema().size() + expressions.size() - 1;
    }

    int addContext(Fragment expression) {
      checks.add(() -> RowExpression.typeOf(creation, source, "CONTEXT", expression));
      return add(expression.text());
    }

    int addProbability(Fragment expression) {
      checks.add(() -> PatternClauses.checkProbability(creation, source, expression));
      String exact = new RuleArithmetic(creation.scope(), source.name()).text(expression);
      return add("CAST(" + exact + " AS DOUBLE)", "CAST(" + expression.text() + " AS DOUBLE)");
    }

    String sql() {
      return select(expressions);
    }

    /** A matcher's saved state is found by this text. */
    String asWritten() {
      return select(written);
    }

    private String select(List<String> more) {
      return "SELECT *" + String.join("", more) + " FROM " + SqlText.name(source.name());
    }
  }
}

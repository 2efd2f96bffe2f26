package dev.tufa.adapter.rule;

import static java.util.Objects.requireNonNull;

import dev.tufa.adapter.catalog.Creation;
import dev.tufa.adapter.catalog.Preview;
import dev.tufa.adapter.notice.Wording;
import dev.tufa.adapter.parse.SqlText;
import dev.tufa.adapter.relation.StreamRelation;
import dev.tufa.storage.job.JobPlan;
import dev.tufa.streaming.batch.Schema;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Makes the pipelines of a rule. If its origin depends on its first row, the SQL is written again
 * once there is one.
 */
public final class RuleFactory implements Preview {
  private static final String ORIGIN = "origin";

  private final Creation creation;
  private final RuleSource source;
  private final @Nullable Windowing windowing;
  private final Function<RuleQuery, String> writer;
  private final UnaryOperator<RuleProgram> adjuster;
  private final boolean waitsForLateRows;
  private final ExpressionTypes types;
  private volatile boolean beganInFormatOne;
  private volatile boolean keepsWholeDivision;
  private volatile RuleProgram program;
  private volatile List<String> labels = List.of();

  /** {@code writer} evaluates the rule's metrics on the query it is given, and returns the SQL. */
  public RuleFactory(
      Creation creation,
      RuleSource source,
      @Nullable Windowing windowing,
      Function<RuleQuery, String> writer) {
    this(creation, source, windowing, writer, UnaryOperator.identity());
  }

  /** {@code adjuster} is applied to each program that is planned. */
  RuleFactory(
      Creation creation,
      RuleSource source,
      @Nullable Windowing windowing,
      Function<RuleQuery, String> writer,
      UnaryOperator<RuleProgram> adjuster) {
    this.adjuster = adjuster;
    this.creation = creation;
    this.source = source;
    this.windowing = windowing;
    this.writer = writer;
    types = new ExpressionTypes(creation.scope(), source.relation().name());
    waitsForLateRows =
        source.relation() instanceof StreamRelation stream && stream.timing().mayWait();
    program = compile(provisionalOrigin());
    program.tellStates(creation, /* hasStage= */ false);
  }

  private long provisionalOrigin() {
    return windowing == null ? 0 : windowing.fixedOrigin().orElse(windowing.originFor(0));
  }

  private RuleProgram compile(long origin) {
    return adjuster.apply(RuleProgram.of(creation, source, write(origin)));
  }

  private String write(long origin) {
    RuleQuery query =
        new RuleQuery(source, windowing, origin, waitsForLateRows, types, beganInFormatOne);
    String sql = writer.apply(query);
    labels = List.copyOf(query.labels);
    keepsWholeDivision = query.keepsWholeDivision();
    return sql;
  }

  /** The members that the rule's {@code details} may have. */
  public List<String> labels() {
    return labels;
  }

  /** For rows that start with the time and the keys. */
  public Wording wording(Schema output) {
    return Wording.plain(creation.name(), output, 0, source.keyNames(), program.stream().name());
  }

  public RuleSource source() {
    return source;
  }

  public RuleProgram program() {
    return program;
  }

  /** Whether the rule would divide otherwise if it were made anew, with no saved state. */
  public boolean keepsWholeDivision() {
    return keepsWholeDivision;
  }

  /** Whether the rule's windows depend on its first row. */
  public boolean needsFirstRow() {
    return windowing != null && windowing.fixedOrigin().isEmpty();
  }

  @Override
  public @Nullable JobPlan create(Map<String, String> facts) {
    String origin =
        needsFirstRow()
            ? facts.computeIfAbsent(ORIGIN, key -> originOfFirstRow())
            : Long.toString(provisionalOrigin());
    if (origin == null) {
      return null;
    }
    boolean wasOfFormatOne = beganInFormatOne;
    beganInFormatOne = facts.containsKey(BEGAN_IN_FORMAT_ONE);
    if ((needsFirstRow() || beganInFormatOne != wasOfFormatOne)
        && !write(Long.parseLong(origin)).equals(program.sql())) {
      program = compile(Long.parseLong(origin));
    }
    return program.newPlan();
  }

  @Override
  public List<String> keys() {
    return source.keyNames();
  }

  @Override
  public String sql() {
    create(new HashMap<>());
    return source.shown(program.sql());
  }

  private @Nullable String originOfFirstRow() {
    if (program.program().streams().stream().allMatch(stream -> stream.log().endOffset() == 0)) {
      return null;
    }
    String sql =
        "SELECT CAST(%1$s AS TIMESTAMP) FROM %2$s WHERE %1$s IS NOT NULL LIMIT 1"
            .formatted(SqlText.name(source.time().name()), SqlText.name(source.relation().name()));
    return creation.catalog().query(creation.scope(), sql).stream()
        .map(
            row ->
                Long.toString(requireNonNull(windowing).originFor((Long) requireNonNull(row[0]))))
        .findFirst()
        .orElse(null);
  }
}

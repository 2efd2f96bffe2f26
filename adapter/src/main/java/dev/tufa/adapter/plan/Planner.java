package dev.tufa.adapter.plan;

import static java.util.Objects.requireNonNull;

import dev.tufa.adapter.analysis.RelationTable;
import dev.tufa.adapter.analysis.Subquery;
import dev.tufa.adapter.function.SessionFunction;
import dev.tufa.adapter.function.SilencesFunction;
import dev.tufa.adapter.parse.SqlErrors;
import dev.tufa.adapter.relation.Relation;
import dev.tufa.adapter.relation.RowsRelation;
import dev.tufa.adapter.relation.StreamRelation;
import dev.tufa.adapter.type.SqlTypes;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.BatchBuilder;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import dev.tufa.streaming.join.JoinKind;
import dev.tufa.streaming.join.JoinOrdering;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.calcite.plan.RelOptSamplingParameters;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.BiRel;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Correlate;
import org.apache.calcite.rel.core.Exchange;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Sample;
import org.apache.calcite.rel.core.SetOp;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.core.TableFunctionScan;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.core.Uncollect;
import org.apache.calcite.rel.core.Union;
import org.apache.calcite.rel.core.Values;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlWindowTableFunction;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/** Turns relational algebra into a {@link Plan}, and refuses what cannot run live. */
public final class Planner {
  static final String CANNOT_RUN = "A live query cannot run ";
  private static final String NO_SUCH_JOIN =
      "this join or subquery. It can join a stream to a table made by CREATE TABLE, with JOIN or LEFT JOIN, or to another stream by time. Otherwise remove STREAM.";

  private final PlanShapes shapes;
  private final GroupPlanner groups;
  private final JoinPlanner joins;
  private final SubqueryPlanner subqueries;
  private final Purpose purpose;
  private final IdentityHashMap<RelNode, Plan> planned = new IdentityHashMap<>();
  private final Set<StreamRelation> streams = new LinkedHashSet<>();

  /** How many joins have the part at hand on the side that is looked back into. */
  private int lookingBack;

  /** What a plan is for. */
  public enum Purpose {
    HISTORY,
    LIVE,
    /** A live query that reads its stream from the start, and must always give the same rows. */
    RULE
  }

  private Planner(RexBuilder builder, Purpose purpose) {
    this.purpose = purpose;
    shapes = new PlanShapes(builder, purpose != Purpose.HISTORY);
    groups = new GroupPlanner(shapes);
    joins = new JoinPlanner(this::plan, shapes);
    subqueries = new SubqueryPlanner(this::plan, shapes);
  }

  public static Program plan(RelNode rel, Schema columns, Purpose purpose) {
    try {
      Planner planner = new Planner(rel.getCluster().getRexBuilder(), purpose);
      if (purpose != Purpose.HISTORY && !readsStream(rel)) {
        throw new TufaException(
            ErrorCode.UNSUPPORTED,
            "SELECT STREAM needs a stream, and this query reads none. Remove STREAM.");
      }
      if (purpose == Purpose.RULE) {
        refuseUnrepeatable(rel);
      }
      if (purpose != Purpose.HISTORY) {
        refuseCalls(
            rel, operator -> operator instanceof Subquery, operator -> CANNOT_RUN + NO_SUCH_JOIN);
      }
      Plan plan = planner.plan(rel, Outer.NONE);
      return new Program(plan, columns, planner.shapes.builder, planner.streams);
    } catch (RuntimeException | StackOverflowError | AssertionError e) {
      throw SqlErrors.translate(e);
    }
  }

  /** All the rows of a stream or a table. */
  public static Program scan(Relation relation) {
    Planner planner = new Planner(new RexBuilder(SqlTypes.newFactory()), Purpose.HISTORY);
    return new Program(
        planner.scan(relation, false), relation.schema(), planner.shapes.builder, planner.streams);
  }

  /** Refuses the functions that would give a rule other rows on a replay. */
  public static void refuseUnrepeatable(RelNode rel) {
    refuseCalls(
        rel,
        operator -> operator.isDynamicFunction() || !operator.isDeterministic(),
        operator ->
            "A rule cannot use "
                + operator.getName()
                + ": it would give other rows after a restart. Use the row's own values.");
  }

  private static void refuseCalls(
      RelNode rel, Predicate<SqlOperator> isRefused, Function<SqlOperator, String> reason) {
    rel.accept(
        new RexShuttle() {
          @Override
          public RexNode visitCall(RexCall call) {
            if (isRefused.test(call.getOperator())) {
              throw new TufaException(ErrorCode.UNSUPPORTED, reason.apply(call.getOperator()));
            }
            return super.visitCall(call);
          }
        });
    rel.getInputs().forEach(input -> refuseCalls(input, isRefused, reason));
  }

  static boolean readsStream(RelNode rel) {
    return rel instanceof TableScan scan
        ? tableOf(scan).relation() instanceof StreamRelation
        : rel.getInputs().stream().anyMatch(Planner::readsStream);
  }

  static RelationTable tableOf(TableScan scan) {
    return scan.getTable().unwrapOrThrow(RelationTable.class);
  }

  /** The columns of {@code rel}, and then those of the domain, if there is one. */
  private Plan plan(RelNode rel, Outer outer) {
    if (outer.isNamedBy(rel)) {
      return planOrRefuse(rel, outer);
    } else if (outer.domain() != null && rel instanceof Values one && one.getTuples().size() == 1) {
      return shapes.project(
          outer.domain(),
          Stream.concat(one.getTuples().get(0).stream(), shapes.columns(outer.domain()).stream())
              .toList());
    }
    Plan plan = planned.get(rel);
    if (plan == null) {
      plan = planOrRefuse(rel, Outer.NONE);
      planned.put(rel, plan);
    }
    return outer.domain() == null
        ? plan
        : new Joins(shapes).join(plan, outer.domain(), JoinKind.INNER, List.of());
  }

  private Plan planOrRefuse(RelNode rel, Outer outer) {
    Plan plan = planNode(rel, outer);
    if (plan == null) {
      throw new TufaException(
          ErrorCode.UNSUPPORTED,
          shapes.live ? CANNOT_RUN + remedy(rel) : nameOf(rel) + " is not supported here.");
    }
    return plan;
  }

  private static String nameOf(RelNode rel) {
    return rel instanceof TableFunctionScan scan && scan.getCall() instanceof RexCall call
        ? call.getOperator().getName()
        : rel.getRelTypeName().replace("Logical", "").toUpperCase(Locale.ROOT);
  }

  private static String remedy(RelNode rel) {
    if (rel instanceof Aggregate) {
      return "DISTINCT or an aggregate over the whole stream, which never ends. Group by the window_start or window_end of TUMBLE or HOP, by those and just the keys of a SESSION, or by time_bucket, use OVER, or remove STREAM.";
    } else if (rel instanceof Sort) {
      return "ORDER BY: rows come as they arrive. Remove ORDER BY, or STREAM.";
    } else if (rel instanceof BiRel) {
      return NO_SUCH_JOIN;
    } else if (rel instanceof SetOp) {
      return "this set operation. It can run UNION ALL of streams. Otherwise remove STREAM.";
    }
    return nameOf(rel) + ". Remove STREAM.";
  }

  private @Nullable Plan planNode(RelNode rel, Outer outer) {
    if (rel instanceof TableScan scan) {
      return scan(tableOf(scan).relation(), tableOf(scan).hasOffset());
    } else if (rel instanceof Values values) {
      return Plan.Rows.of(rowsOf(values), SqlTypes.schemaOf(values.getRowType()));
    } else if (rel instanceof Project project) {
      Plan unpivot =
          outer.domain() == null
              ? UnpivotPlanner.plan(project, input -> plan(input, outer), shapes)
              : null;
      return unpivot != null ? unpivot : project(project, outer);
    } else if (rel instanceof Aggregate aggregate) {
      Optional<GapFillPlanner> gaps = GapFillPlanner.of(aggregate, shapes);
      Plan sessions =
          outer.domain() == null
              ? SessionPlanner.forGroups(aggregate, input -> plan(input, outer), shapes)
              : null;
      Plan grouped =
          groups.plan(
              aggregate, sessions != null ? sessions : plan(aggregate.getInput(), outer), outer);
      return gaps.isPresent() ? gaps.get().fill(requireNonNull(grouped)) : grouped;
    } else if (rel instanceof TableFunctionScan scan) {
      return outer.domain() == null ? tableFunction(scan) : null;
    } else if (rel instanceof SetOp set) {
      return setOperation(set, outer);
    } else if (rel instanceof Sort sort) {
      if (purpose == Purpose.RULE && (sort.offset != null || sort.fetch != null)) {
        throw new TufaException(
            ErrorCode.UNSUPPORTED, "A rule cannot read a query with LIMIT or OFFSET. Remove them.");
      }
      return SortPlanner.plan(sort, plan(sort.getInput(), outer), outer, shapes);
    } else if (rel instanceof Exchange exchange) {
      return ruleSource(exchange);
    } else if (MatchPlanner.isOne(rel)) {
      return outer.domain() == null
          ? MatchPlanner.plan((Filter) rel, plan(rel.getInput(0), outer), shapes)
          : null;
    }
    Plan series = outer.domain() == null ? SeriesPlanner.plan(rel, shapes.builder) : null;
    if (series != null) {
      return series;
    }
    // Inside a lateral join, a live query has only what goes row by row.
    return shapes.live && outer.domain() == null ? planLive(rel) : planOnHistory(rel, outer);
  }

  private @Nullable Plan planLive(RelNode rel) {
    if (rel instanceof Filter filter) {
      RexNode condition = filter.getCondition();
      // What bounds a join may stand in WHERE.
      Join whole =
          filter.getInput() instanceof Join join
                  && JoinPlanner.isPlainInner(join)
                  && isOfStreams(join)
              ? join.copy(
                  join.getTraitSet(),
                  RexUtil.composeConjunction(
                      shapes.builder, List.of(join.getCondition(), condition)),
                  join.getLeft(),
                  join.getRight(),
                  join.getJoinType(),
                  false)
              : null;
      Plan input = plan(whole == null ? filter.getInput() : whole, Outer.NONE);
      Plan narrowed = purpose == Purpose.RULE ? input : shapes.narrow(input, condition);
      return whole == null ? shapes.filter(narrowed, condition) : narrowed;
    }
    if (rel instanceof Correlate lateral) {
      return readsStream(lateral.getLeft()) ? joins.lateralLive(lateral) : null;
    }
    return rel instanceof Join join ? joinLive(join) : null;
  }

  private static boolean isOfStreams(Join join) {
    return readsStream(join.getLeft()) && readsStream(join.getRight());
  }

  private @Nullable Plan joinLive(Join join) {
    if (isOfStreams(join)) {
      int waiting = join.getJoinType() == JoinRelType.RIGHT ? 1 : 0;
      Plan left = plan(join.getInput(waiting), Outer.NONE);
      lookingBack++;
      Plan right = plan(join.getInput(1 - waiting), Outer.NONE);
      lookingBack--;
      // Others may read a rule's rows by their times.
      return new StreamJoinPlanner(left, right, shapes)
          .plan(join, purpose == Purpose.RULE ? JoinOrdering.BY_KEY : JoinOrdering.NONE);
    }
    return LookupPlanner.plan(join, input -> plan(input, Outer.NONE), shapes);
  }

  private @Nullable Plan planOnHistory(RelNode rel, Outer outer) {
    if (rel instanceof Join join && !JoinPlanner.isPlainInner(join)) {
      return joins.outer(join, outer);
    } else if (rel instanceof Join || rel instanceof Filter) {
      return joins.inner(rel, outer);
    } else if (rel instanceof Correlate lateral) {
      return joins.lateral(lateral, outer);
    } else if (rel instanceof Uncollect unnest) {
      return UnnestPlanner.plan(unnest, plan(unnest.getInput(), outer), outer, shapes);
    } else if (rel instanceof Sample sample) {
      return sample(plan(sample.getInput(), outer), sample.getSamplingParameters());
    }
    return null;
  }

  private @Nullable Plan tableFunction(TableFunctionScan scan) {
    RexCall call = (RexCall) scan.getCall();
    if (call.getOperator() instanceof SilencesFunction) {
      return SilencePlanner.plan(plan(scan.getInput(0), Outer.NONE), scan, shapes);
    }
    if (call.getOperator() instanceof SessionFunction) {
      return SessionPlanner.rows(plan(scan.getInput(0), Outer.NONE), scan, shapes);
    }
    return call.getOperator() instanceof SqlWindowTableFunction
        ? groups.hop(plan(scan.getInput(0), Outer.NONE), call)
        : null;
  }

  private Plan sample(Plan input, RelOptSamplingParameters sampling) {
    RexBuilder builder = shapes.builder;
    List<RexNode> seed =
        sampling.isRepeatable()
            ? List.of(builder.makeExactLiteral(BigDecimal.valueOf(sampling.getRepeatableSeed())))
            : List.of();
    return new Plan.Filter(
        input,
        builder.makeCall(
            SqlStdOperatorTable.LESS_THAN,
            builder.makeCall(SqlStdOperatorTable.RAND, seed),
            builder.makeExactLiteral(sampling.sampleRate)));
  }

  private Plan scan(Relation relation, boolean withOffset) {
    if (relation instanceof StreamRelation stream) {
      streams.add(stream);
      // A valve's state may date from long before the query.
      return new Plan.Scan(
          stream,
          withOffset,
          purpose == Purpose.LIVE && lookingBack > 0
              ? List.of(
                  new Plan.Bound(
                      stream.schema().size(),
                      Plan.Bound.EVERY_ROW,
                      shapes.builder.makeBigintLiteral(BigDecimal.ZERO)))
              : List.of());
    }
    RowsRelation rows = (RowsRelation) relation;
    return Plan.Rows.of(rows);
  }

  static Batch rowsOf(Values values) {
    Schema schema = SqlTypes.schemaOf(values.getRowType());
    BatchBuilder rows = new BatchBuilder(schema);
    for (List<RexLiteral> tuple : values.getTuples()) {
      for (int i = 0; i < tuple.size(); i++) {
        Object value = SqlTypes.valueOf(tuple.get(i));
        rows.set(
            i,
            value instanceof Number && schema.type(i).isNumeric()
                ? SqlTypes.fromRuntime(schema.type(i), value)
                : value);
      }
      rows.endRow();
    }
    return rows.build();
  }

  private Plan project(Project project, Outer outer) {
    Plan input = plan(project.getInput(), outer);
    List<RexNode> domain = outer.columnsIn(input, shapes);
    List<RexNode> items = new ArrayList<>();
    project.getProjects().forEach(item -> items.add(outer.bind(item, domain, shapes.builder)));
    items.addAll(domain);
    // A subquery may stand inside a window function, or test one.
    WindowPlanner.Planned step = subqueries.plan(input, items);
    List<RexNode> planned = step.items();
    step =
        groups.withGroupWindows(
            step.input(),
            GapFillPlanner.of(project.getInput(), shapes)
                .map(gaps -> gaps.withFills(planned))
                .orElse(planned));
    step =
        new WindowPlanner(shapes, shapes.live, purpose == Purpose.RULE)
            .plan(step.input(), step.items());
    step = subqueries.plan(step.input(), step.items());
    return shapes.project(step.input(), step.items());
  }

  private @Nullable Plan setOperation(SetOp set, Outer outer) {
    if (shapes.live
        && !(set instanceof Union
            && set.all
            && set.getInputs().stream().allMatch(Planner::readsStream))) {
      return null;
    }
    List<Plan> arms =
        set.getInputs().stream()
            .map(input -> plan(RelOptUtil.createCastRel(input, set.getRowType(), false), outer))
            .toList();
    Schema schema =
        SqlTypes.schemaOf(set.getRowType())
            .plus(Util.last(arms.get(0).schema().columns(), outer.width()));
    return SetPlanner.plan(set, arms, schema, shapes);
  }

  /** A rule marks its source with its keys. */
  private Plan ruleSource(Exchange exchange) {
    Plan input = plan(exchange.getInput(), Outer.NONE);
    return Gates.onSource(input, exchange.getDistribution().getKeys());
  }
}

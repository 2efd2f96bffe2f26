package dev.tufa.adapter.calcite;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import dev.tufa.adapter.analysis.RelationTable;
import dev.tufa.adapter.plan.Execution;
import dev.tufa.adapter.plan.LiveRun;
import dev.tufa.adapter.plan.Planner;
import dev.tufa.adapter.plan.Program;
import dev.tufa.adapter.relation.Feed;
import dev.tufa.adapter.type.SqlTypes;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.apache.calcite.DataContext;
import org.apache.calcite.adapter.enumerable.EnumerableConvention;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.plan.RelOptRuleCall;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.plan.volcano.RelSubset;
import org.apache.calcite.rel.RelHomogeneousShuttle;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.TableModify;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.rules.SubstitutionRule;
import org.apache.calcite.rel.stream.Delta;
import org.apache.calcite.rex.RexDynamicParam;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.jspecify.annotations.Nullable;

/**
 * Hands a whole query over our tables to the engine. Of a query that also reads other schemas, it
 * takes the scans of our tables and leaves the rest to Calcite.
 *
 * <p>A substitution rule fires before the others, which would hide the query's root by merging it.
 */
final class QueryToEngineRule extends RelOptRule implements SubstitutionRule {
  private final EngineHandle engine;

  @SuppressWarnings("deprecation") // A RelRule needs a generated Config, for no gain here.
  QueryToEngineRule(EngineHandle engine) {
    super(operand(RelNode.class, Convention.NONE, any()), "QueryToEngineRule");
    this.engine = engine;
  }

  @Override
  public void onMatch(RelOptRuleCall call) {
    RelNode rel = call.rel(0);
    boolean isRoot =
        call.getPlanner().getRoot() instanceof RelSubset root && rel.equals(root.getOriginal());
    if (!isRoot && !(rel instanceof TableScan) && !(rel instanceof Delta)) {
      return;
    }
    RelNode query = asWritten(rel);
    if (!(query instanceof Delta) && !readsOnlyOurs(query)) {
      return;
    }
    // Planned at the first run, where Calcite passes a refusal on as it is.
    Supplier<Program> program = Suppliers.memoize(() -> plan(query));
    Schema parameters = parameters(query);
    RelTraitSet traits =
        isRoot
            ? requireNonNull(call.getPlanner().getRoot()).getTraitSet()
            : rel.getCluster().traitSetOf(EnumerableConvention.INSTANCE);
    // Not transformTo, by which a substitution rule may make no physical node.
    call.getPlanner()
        .ensureRegistered(
            new EngineRel(
                rel.getCluster(),
                traits,
                rel.getRowType(),
                context -> open(program.get(), query instanceof Delta, parameters, context)),
            rel);
  }

  private static RelNode asWritten(RelNode rel) {
    RelNode original = rel instanceof RelSubset subset ? requireNonNull(subset.getOriginal()) : rel;
    return original.getInputs().isEmpty()
        ? original
        : original.copy(
            original.getTraitSet(),
            original.getInputs().stream().map(QueryToEngineRule::asWritten).toList());
  }

  private static boolean readsOnlyOurs(RelNode rel) {
    return rel instanceof TableScan scan
        ? scan.getTable().unwrap(RelationTable.class) != null
        : !(rel instanceof TableModify)
            && rel.getInputs().stream().allMatch(QueryToEngineRule::readsOnlyOurs);
  }

  private static Program plan(RelNode query) {
    if (!readsOnlyOurs(query)) {
      throw new TufaException(
          ErrorCode.UNSUPPORTED,
          "A live query cannot read the tables of another schema. Query the sub-schema history without STREAM.");
    }
    Schema columns = SqlTypes.schemaOf(query.getRowType());
    return query instanceof Delta delta
        ? Planner.plan(delta.getInput(), columns, Planner.Purpose.LIVE)
        : Planner.plan(query, columns, Planner.Purpose.HISTORY);
  }

  private static Schema parameters(RelNode query) {
    List<Column> parameters = new ArrayList<>();
    RexShuttle finder =
        new RexShuttle() {
          @Override
          public RexNode visitDynamicParam(RexDynamicParam parameter) {
            while (parameters.size() <= parameter.getIndex()) {
              parameters.add(new Column("?", DataType.of(DataType.Kind.ANY)));
            }
            parameters.set(parameter.getIndex(), new Column("?", SqlTypes.of(parameter.getType())));
            return parameter;
          }
        };
    query.accept(
        new RelHomogeneousShuttle() {
          @Override
          public RelNode visit(RelNode rel) {
            return super.visit(rel).accept(finder);
          }
        });
    return new Schema(parameters);
  }

  private Feed open(Program program, boolean live, Schema parameters, DataContext context) {
    List<@Nullable Object> values = new ArrayList<>();
    parameters
        .columns()
        .forEach(
            parameter ->
                values.add(
                    SqlTypes.fromRuntime(parameter.type(), context.get("?" + values.size()))));
    AtomicBoolean cancelled =
        Objects.requireNonNullElseGet(
            DataContext.Variable.CANCEL_FLAG.get(context), AtomicBoolean::new);
    Execution execution =
        engine
            .catalog()
            .execution(
                parameters,
                values,
                () -> {
                  try {
                    return cancelled.get();
                  } finally {
                    Reference.reachabilityFence(engine);
                  }
                });
    if (!live) {
      return program.history(execution);
    }
    LiveRun run = program.live(execution, null);
    return () -> run.next(Long.MAX_VALUE);
  }
}

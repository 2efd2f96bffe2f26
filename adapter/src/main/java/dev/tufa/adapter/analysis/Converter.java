package dev.tufa.adapter.analysis;

import static java.util.Objects.requireNonNull;

import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.util.IdentityHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.prepare.CalciteCatalogReader;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelRoot;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.sql2rel.SqlRexConvertlet;
import org.apache.calcite.sql2rel.SqlToRelConverter;
import org.apache.calcite.sql2rel.StandardConvertletTable;
import org.jspecify.annotations.Nullable;

/** Turns a validated query into relational algebra. */
final class Converter extends SqlToRelConverter {
  private static final int MAX_SELECTS = 5000;
  private static final SqlToRelConverter.Config CONVERSION =
      SqlToRelConverter.config()
          .withExpand(false)
          .withInSubQueryThreshold(Integer.MAX_VALUE)
          // Merged projections would compute a window function once for each use of its result.
          .withRelBuilderConfigTransform(
              config ->
                  config
                      .withBloat(-1)
                      // Calcite's simplifier takes NOT (x < y) for x >= y, as if there were no NaN.
                      .withSimplify(false)
                      .withPushJoinCondition(true)
                      .withPruneInputOfAggregate(false));

  private final AtomicInteger selects;
  private final boolean sharesWithItems;
  private final SubqueryLifter subqueries =
      new SubqueryLifter((query, keepsOrder) -> convertQuery(query, false, keepsOrder).project());
  private final IdentityHashMap<SqlNode, RelRoot> converted = new IdentityHashMap<>();

  /**
   * @param selects counts the SELECTs of the whole statement, with those of its views
   * @param sharesWithItems whether each WITH item is converted once, which is sound only if none is
   *     joined to itself or correlated. A rule uses one for every metric.
   * @param keepsOrder whether a subquery's ORDER BY counts even without a LIMIT
   */
  Converter(
      Validator validator,
      CalciteCatalogReader reader,
      RelOptCluster cluster,
      AtomicInteger selects,
      boolean sharesWithItems,
      boolean keepsOrder) {
    super(
        null,
        validator,
        reader,
        cluster,
        Converter::convertlet,
        CONVERSION.withRemoveSortInSubQuery(!keepsOrder));
    this.selects = selects;
    this.sharesWithItems = sharesWithItems;
  }

  @Override
  protected @Nullable RexNode convertExtendedExpression(SqlNode node, Blackboard place) {
    return subqueries.convert(node, new SubqueryLifter.Site(place, place.scope));
  }

  private static @Nullable SqlRexConvertlet convertlet(SqlCall call) {
    if (call.getKind() == SqlKind.IS_DISTINCT_FROM
        || call.getKind() == SqlKind.IS_NOT_DISTINCT_FROM) {
      // Calcite would spell it out with =, under which NaN is distinct from itself.
      return StandardConvertletTable.INSTANCE::convertCall;
    }
    if (call.getKind() == SqlKind.GREATEST_PG || call.getKind() == SqlKind.LEAST_PG) {
      // And this with >, under which NaN has no place.
      return (context, extreme) ->
          SqlTypeUtil.isApproximateNumeric(context.getValidator().getValidatedNodeType(extreme))
              ? StandardConvertletTable.INSTANCE.convertCall(context, extreme)
              : requireNonNull(StandardConvertletTable.INSTANCE.get(extreme))
                  .convertCall(context, extreme);
    }
    return call.getOperator() instanceof TimeArithmetic ours
        ? ours::convert
        : InLists.isMarked(call) ? InLists::convert : StandardConvertletTable.INSTANCE.get(call);
  }

  @Override
  protected RelRoot convertQueryRecursive(
      SqlNode query, boolean top, @Nullable RelDataType targetRowType) {
    RelRoot root = sharesWithItems ? converted.get(query) : null;
    if (root == null) {
      root = super.convertQueryRecursive(query, top, targetRowType);
      converted.put(query, root);
      adoptNullability(query, root.rel.getRowType());
    }
    return root;
  }

  /** Calcite fails if its validator and its converter disagree on what may be NULL, as they do. */
  private void adoptNullability(SqlNode query, RelDataType converted) {
    SqlValidator checker = requireNonNull(validator);
    RelDataType validated = checker.getValidatedNodeTypeIfKnown(query);
    if (validated != null
        && validated.isStruct()
        && validated.getFieldCount() <= converted.getFieldCount()) {
      RelDataTypeFactory.Builder row = typeFactory.builder();
      for (RelDataTypeField field : validated.getFieldList()) {
        RelDataType found = converted.getFieldList().get(field.getIndex()).getType();
        boolean isAlike = SqlTypeUtil.equalSansNullability(typeFactory, field.getType(), found);
        row.add(field.getName(), isAlike ? found : field.getType());
      }
      checker.setValidatedNodeType(query, row.build());
    }
  }

  /**
   * Each use of a view or a WITH item is written out, so a short query can double again and again.
   */
  @Override
  public RelNode convertSelect(SqlSelect select, boolean top) {
    if (selects.incrementAndGet() > MAX_SELECTS) {
      throw new TufaException(
          ErrorCode.LIMIT_EXCEEDED,
          "With its views and WITH items written out, the query has more than "
              + MAX_SELECTS
              + " SELECTs. Simplify it.");
    }
    return super.convertSelect(select, top);
  }
}

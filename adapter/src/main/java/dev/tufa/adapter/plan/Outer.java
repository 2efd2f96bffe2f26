package dev.tufa.adapter.plan;

import com.google.common.collect.Maps;
import dev.tufa.adapter.analysis.Subquery;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Correlate;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexCorrelVariable;
import org.apache.calcite.rex.RexFieldAccess;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexWindow;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/**
 * What a correlated subquery sees of its outer query. It is not run for each outer row, but once
 * for all their distinct values together (Neumann and Kemper, "Unnesting Arbitrary Queries", 2015):
 * every part of it gives its own columns and then the domain's, which tell whose rows they are.
 *
 * @param domain the values; null outside any such subquery
 * @param columns by each expression that names one of them, its column of the domain
 */
record Outer(@Nullable Plan domain, Map<RexNode, Integer> columns) {
  static final Outer NONE = new Outer(null, Map.of());

  /** The first columns of {@code domain} are the values of {@code references}. */
  static Outer of(Plan domain, List<RexNode> references) {
    return new Outer(domain, Maps.toMap(references, references::indexOf));
  }

  int width() {
    return domain == null ? 0 : domain.schema().size();
  }

  /** The domain's columns in a plan that ends in them. */
  List<RexNode> columnsIn(Plan plan, PlanShapes shapes) {
    return Util.last(shapes.columns(plan), width());
  }

  /** The expression over rows in which the domain's columns are {@code values}. */
  RexNode bind(RexNode node, List<RexNode> values, RexBuilder builder) {
    if (columns.isEmpty()) {
      return node;
    }
    return node.accept(
        new RexShuttle() {
          @Override
          public RexNode visitCall(RexCall call) {
            Integer column = columns.get(call);
            return column == null ? super.visitCall(call) : values.get(column);
          }

          @Override
          public RexNode visitFieldAccess(RexFieldAccess access) {
            Integer column = columns.get(access);
            return column == null ? super.visitFieldAccess(access) : values.get(column);
          }

          @Override
          public RexWindow visitWindow(RexWindow written) {
            RexWindow window = super.visitWindow(written);
            return builder.makeWindow(
                Stream.concat(window.partitionKeys.stream(), values.stream()).toList(),
                window.orderKeys,
                window.getLowerBound(),
                window.getUpperBound(),
                window.isRows(),
                window.getExclude());
          }
        });
  }

  boolean isNamedBy(RelNode rel) {
    return domain != null && !referencesIn(rel).isEmpty();
  }

  /** The expressions by which a part of a query names values from outside itself. */
  static List<RexNode> referencesIn(RelNode rel) {
    Set<RexNode> found = new LinkedHashSet<>();
    rel.accept(
        new RexShuttle() {
          @Override
          public RexNode visitCall(RexCall call) {
            if (call.getOperator() instanceof Subquery.Parameter) {
              found.add(call);
            }
            return super.visitCall(call);
          }

          @Override
          public RexNode visitFieldAccess(RexFieldAccess access) {
            if (access.getReferenceExpr() instanceof RexCorrelVariable) {
              found.add(access);
            }
            return super.visitFieldAccess(access);
          }
        });
    rel.getInputs().forEach(input -> found.addAll(referencesIn(input)));
    return found.stream()
        .filter(reference -> !(rel instanceof Correlate join && leftColumn(join, reference) >= 0))
        .toList();
  }

  /** The column of a lateral join's left side that a reference names, or -1. */
  static int leftColumn(Correlate join, RexNode reference) {
    return reference instanceof RexFieldAccess access
            && ((RexCorrelVariable) access.getReferenceExpr()).id.equals(join.getCorrelationId())
        ? access.getField().getIndex()
        : -1;
  }
}

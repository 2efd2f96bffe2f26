package dev.tufa.adapter.plan;

import com.google.common.collect.Lists;
import dev.tufa.adapter.expression.Purity;
import dev.tufa.adapter.type.SqlTypes;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.join.JoinKey;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/** A join's condition: the values of each side that are to be equal, and what else is to hold. */
record JoinTerms(List<Key> keys, List<RexNode> rest) {
  /** Each value is over the columns of its own side, and both have one stored form. */
  record Key(RexNode term, RexNode left, RexNode right) {
    JoinKey between(int leftColumn, int rightColumn) {
      return new JoinKey(leftColumn, rightColumn, !term.isA(SqlKind.EQUALS));
    }
  }

  /** The terms number the left side's columns first. */
  static JoinTerms of(List<RexNode> terms, int leftWidth, RexBuilder builder) {
    JoinTerms sorted = new JoinTerms(new ArrayList<>(), new ArrayList<>());
    for (RexNode term : terms) {
      Key key = keyOf(term, leftWidth, builder);
      if (key == null) {
        sorted.rest.add(term);
      } else {
        sorted.keys.add(key);
      }
    }
    return sorted;
  }

  static boolean isEquality(RexNode term) {
    return term.isA(SqlKind.EQUALS) || term.isA(SqlKind.IS_NOT_DISTINCT_FROM);
  }

  private static @Nullable Key keyOf(RexNode term, int leftWidth, RexBuilder builder) {
    if (!isEquality(term) || !Purity.isPure(term)) {
      return null;
    }
    List<RexNode> sides = leftAndRight(((RexCall) term).getOperands(), leftWidth, builder);
    return sides == null
        ? null
        : new Key(term, sides.get(0), RexUtil.shift(sides.get(1), -leftWidth));
  }

  /** Two values in one stored form, the left side's first; or null unless each side has one. */
  static @Nullable List<RexNode> leftAndRight(
      List<RexNode> values, int leftWidth, RexBuilder builder) {
    List<RexNode> sides = isRight(values.get(0), leftWidth) ? Lists.reverse(values) : values;
    if (!isLeft(sides.get(0), leftWidth) || !isRight(sides.get(1), leftWidth)) {
      return null;
    }
    List<RexNode> bare = Lists.transform(sides, JoinTerms::withoutLosslessCast);
    if (areAlike(bare)) {
      sides = bare;
    } else if (!areAlike(sides)) {
      RelDataType common = builder.getTypeFactory().leastRestrictive(RexUtil.types(sides));
      if (common == null || !sides.stream().allMatch(side -> isNumber(side))) {
        return null;
      }
      sides = sides.stream().map(side -> builder.makeCast(common, side)).toList();
    }
    return sides;
  }

  static boolean isLeft(RexNode node, int leftWidth) {
    ImmutableBitSet read = RelOptUtil.InputFinder.bits(node);
    return !read.isEmpty() && read.length() <= leftWidth;
  }

  static boolean isRight(RexNode node, int leftWidth) {
    return RelOptUtil.InputFinder.bits(node).nextSetBit(0) >= leftWidth;
  }

  private static boolean isNumber(RexNode node) {
    return SqlTypes.of(node.getType()).isNumeric();
  }

  private static RexNode withoutLosslessCast(RexNode node) {
    if (!node.isA(SqlKind.CAST)) {
      return node;
    }
    RexNode value = ((RexCall) node).getOperands().get(0);
    // Calcite takes a VARCHAR of no length for a short one.
    boolean dropsLength =
        value.getType().getSqlTypeName() == SqlTypeName.VARCHAR
            && SqlTypes.of(node.getType()).equals(DataType.VARCHAR);
    return dropsLength || RexUtil.isLosslessCast(node) ? value : node;
  }

  private static boolean areAlike(List<RexNode> sides) {
    DataType first = SqlTypes.of(sides.get(0).getType());
    DataType second = SqlTypes.of(sides.get(1).getType());
    if (first.isInteger() || first.storage() == DataType.Storage.DOUBLE) {
      return first.isInteger() ? second.isInteger() : second.storage() == first.storage();
    }
    return first.kind() == second.kind()
        && first.scale() == second.scale()
        && first.fields().equals(second.fields());
  }
}

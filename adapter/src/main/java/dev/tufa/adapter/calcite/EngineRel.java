package dev.tufa.adapter.calcite;

import com.google.common.collect.AbstractIterator;
import dev.tufa.adapter.relation.Feed;
import dev.tufa.adapter.type.SqlTypes;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.Schema;
import java.util.Arrays;
import java.util.Iterator;
import java.util.function.Function;
import org.apache.calcite.DataContext;
import org.apache.calcite.adapter.enumerable.EnumerableRel;
import org.apache.calcite.adapter.enumerable.EnumerableRelImplementor;
import org.apache.calcite.adapter.enumerable.JavaRowFormat;
import org.apache.calcite.adapter.enumerable.PhysType;
import org.apache.calcite.adapter.enumerable.PhysTypeImpl;
import org.apache.calcite.linq4j.AbstractEnumerable;
import org.apache.calcite.linq4j.Enumerable;
import org.apache.calcite.linq4j.Enumerator;
import org.apache.calcite.linq4j.tree.Blocks;
import org.apache.calcite.linq4j.tree.Expressions;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.plan.RelOptCost;
import org.apache.calcite.plan.RelOptPlanner;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.AbstractRelNode;
import org.apache.calcite.rel.RelWriter;
import org.apache.calcite.rel.metadata.RelMetadataQuery;
import org.apache.calcite.rel.type.RelDataType;
import org.jspecify.annotations.Nullable;

/** Rows that the engine computes, as a leaf of a plan of Calcite's. They are boxed here. */
public final class EngineRel extends AbstractRelNode implements EnumerableRel {
  private final Function<DataContext, Feed> feeds;

  public EngineRel(
      RelOptCluster cluster,
      RelTraitSet traits,
      RelDataType rowType,
      Function<DataContext, Feed> feeds) {
    super(cluster, traits);
    this.rowType = rowType;
    this.feeds = feeds;
  }

  @Override
  public RelWriter explainTerms(RelWriter writer) {
    return super.explainTerms(writer).item("id", id);
  }

  @Override
  public RelOptCost computeSelfCost(RelOptPlanner planner, RelMetadataQuery metadata) {
    return planner.getCostFactory().makeTinyCost();
  }

  @Override
  public EnumerableRel.Result implement(EnumerableRelImplementor implementor, Prefer preference) {
    PhysType type =
        PhysTypeImpl.of(implementor.getTypeFactory(), getRowType(), JavaRowFormat.ARRAY);
    Rows rows = new Rows(SqlTypes.schemaOf(getRowType()), feeds);
    return implementor.result(
        type,
        Blocks.toBlock(
            Expressions.call(implementor.stash(rows, Rows.class), "bind", DataContext.ROOT)));
  }

  /** What the generated code calls. */
  public record Rows(Schema schema, Function<DataContext, Feed> feeds) {
    public Enumerable<@Nullable Object> bind(DataContext context) {
      return new AbstractEnumerable<>() {
        @Override
        public Enumerator<@Nullable Object> enumerator() {
          return new RowEnumerator(schema, feeds.apply(context));
        }

        /** Unlike Calcite's iterator, this one reads no row before it is asked for. */
        @Override
        public Iterator<@Nullable Object> iterator() {
          return new RowEnumerator(schema, feeds.apply(context));
        }
      };
    }
  }

  private static final class RowEnumerator extends AbstractIterator<@Nullable Object>
      implements Enumerator<@Nullable Object>, AutoCloseable {
    private final Schema schema;
    private final Feed feed;
    private @Nullable Batch batch;
    private int row;
    private @Nullable Object current;

    RowEnumerator(Schema schema, Feed feed) {
      this.schema = schema;
      this.feed = feed;
    }

    @Override
    protected @Nullable Object computeNext() {
      while (batch == null || row == batch.size()) {
        batch = feed.next();
        row = 0;
        if (batch == null) {
          return endOfData();
        }
      }
      @Nullable Object[] values = batch.row(row++);
      Arrays.setAll(values, i -> SqlTypes.toRuntime(schema.type(i), values[i]));
      return values.length == 1 ? values[0] : values;
    }

    @Override
    public boolean moveNext() {
      boolean more = hasNext();
      current = more ? next() : null;
      return more;
    }

    @Override
    public @Nullable Object current() {
      return current;
    }

    @Override
    public void reset() {
      throw new UnsupportedOperationException();
    }

    @Override
    public void close() {
      feed.close();
    }
  }
}

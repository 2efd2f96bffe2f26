package dev.tufa.adapter.analysis;

import dev.tufa.adapter.type.SqlTypes;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.calcite.plan.ConventionTraitDef;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.plan.RelOptPredicateList;
import org.apache.calcite.plan.volcano.VolcanoPlanner;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.metadata.DefaultRelMetadataProvider;
import org.apache.calcite.rel.metadata.MetadataHandler;
import org.apache.calcite.rel.metadata.MetadataHandlerProvider;
import org.apache.calcite.rel.metadata.ProxyingMetadataHandlerProvider;
import org.apache.calcite.rel.metadata.RelMetadataQuery;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/**
 * Sets up Calcite's planning context so that it compiles no code, which would slow a first query.
 */
final class Clusters {
  private static final MetadataHandlerProvider METADATA =
      new MetadataHandlerProvider() {
        private final MetadataHandlerProvider proxies =
            new ProxyingMetadataHandlerProvider(DefaultRelMetadataProvider.INSTANCE);
        private final Map<Class<?>, Object> handlers = new ConcurrentHashMap<>();

        @Override
        public <H extends MetadataHandler<?>> H handler(Class<H> type) {
          return type.cast(handlers.computeIfAbsent(type, key -> proxies.handler(type)));
        }
      };

  private Clusters() {}

  static RelOptCluster create() {
    VolcanoPlanner planner = new VolcanoPlanner();
    planner.addRelTraitDef(ConventionTraitDef.INSTANCE);

    // Constant expressions are left as they are: generated code computes each once.
    planner.setExecutor((builder, expressions, reduced) -> reduced.addAll(expressions));
    RelOptCluster cluster = RelOptCluster.create(planner, new RexBuilder(SqlTypes.newFactory()));
    cluster.setMetadataQuerySupplier(() -> new NoInferences());
    return cluster;
  }

  /**
   * Tells Calcite nothing about a query's rows. It would drop a grouping of at most one row, though
   * none makes a group too, and it reasons about filters as if there were no NaN.
   */
  private static final class NoInferences extends RelMetadataQuery {
    NoInferences() {
      super(METADATA);
    }

    @Override
    public @Nullable Double getMaxRowCount(RelNode rel) {
      return null;
    }

    @Override
    public @Nullable Boolean areColumnsUnique(
        RelNode rel, ImmutableBitSet columns, boolean ignoreNulls) {
      return null;
    }

    @Override
    public @Nullable Boolean areColumnsUnique(RelNode rel, ImmutableBitSet columns) {
      return null;
    }

    @Override
    public RelOptPredicateList getPulledUpPredicates(RelNode rel) {
      return RelOptPredicateList.EMPTY;
    }
  }
}

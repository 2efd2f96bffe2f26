package dev.tufa.proactive.sql;

import static dev.tufa.adapter.catalog.SystemTables.number;
import static dev.tufa.adapter.catalog.SystemTables.text;

import com.google.common.base.Strings;
import dev.tufa.adapter.catalog.Catalog;
import dev.tufa.adapter.catalog.SystemTables;
import dev.tufa.adapter.relation.RowsRelation;
import dev.tufa.adapter.rule.Derived;
import dev.tufa.proactive.forecast.ForecastOperator;
import dev.tufa.proactive.forecast.ForecastReport;
import dev.tufa.proactive.forecast.ForecastSettings;
import dev.tufa.storage.job.JobOptions;
import dev.tufa.storage.job.JobStats;
import dev.tufa.storage.store.CatalogEntry;
import dev.tufa.storage.store.Store;
import dev.tufa.streaming.batch.BatchBuilder;
import dev.tufa.streaming.batch.Schema;
import java.util.List;

/** A running forecast. Its keys read each other, so its state is not divided by key. */
final class Forecast extends Derived {
  final ForecastSettings settings;

  private final OperatorFactory<ForecastOperator> operators;

  Forecast(
      Store store,
      CatalogEntry entry,
      ForecastSettings settings,
      OperatorFactory<ForecastOperator> operators,
      JobOptions options) {
    super(store, entry, operators.program, List.of(), operators, options);
    this.settings = settings;
    this.operators = operators;
  }

  static List<RowsRelation> systemTables(Catalog catalog) {
    Schema forecasts =
        Schema.of(
            text("name"),
            text("status"),
            text("notice"),
            text("last_error"),
            number("key_count"),
            number("step_count"),
            number("row_count"),
            number("late_count"),
            number("forecast_count"),
            number("snapshot_offset"),
            number("memory_bytes"));
    Schema nodes =
        Schema.of(
            text("name"),
            text("node"),
            text("status"),
            number("phases"),
            number("mixture_size"),
            text("parents"));
    return List.of(
        SystemTables.of("forecasts", forecasts, catalog, Forecast.class, Forecast::describe),
        SystemTables.of("forecast_nodes", nodes, catalog, Forecast.class, Forecast::describeNodes));
  }

  private void describe(BatchBuilder rows) {
    JobStats stats = stats();
    ForecastReport report = operators.newest().report();
    rows.addRow(
        relation().name(),
        report.training() && stats.health().isWell() ? "training" : stats.status(),
        Strings.emptyToNull(String.join(" ", report.notices())),
        stats.lastError(),
        (long) report.nodes().size(),
        report.stepCount(),
        stats.rowCount(),
        stats.lateCount(),
        stats.outputCount(),
        stats.snapshotOffset(),
        stats.memoryBytes());
  }

  private void describeNodes(BatchBuilder rows) {
    stats(); // Waits for the job.
    for (ForecastReport.NodeReport node : operators.newest().report().nodes()) {
      rows.addRow(
          relation().name(),
          node.node(),
          node.status(),
          (long) node.phases(),
          (long) node.mixtureSize(),
          String.join(", ", node.parents()));
    }
  }
}

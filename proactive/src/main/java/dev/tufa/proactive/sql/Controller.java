package dev.tufa.proactive.sql;

import static dev.tufa.adapter.catalog.SystemTables.number;
import static dev.tufa.adapter.catalog.SystemTables.text;

import com.google.common.base.Strings;
import dev.tufa.adapter.catalog.Catalog;
import dev.tufa.adapter.catalog.SystemTables;
import dev.tufa.adapter.relation.RowsRelation;
import dev.tufa.adapter.rule.Derived;
import dev.tufa.proactive.controller.ControllerOperator;
import dev.tufa.proactive.controller.ControllerReport;
import dev.tufa.storage.job.JobOptions;
import dev.tufa.storage.job.JobStats;
import dev.tufa.storage.store.CatalogEntry;
import dev.tufa.storage.store.Store;
import dev.tufa.streaming.batch.BatchBuilder;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Schema;
import java.util.List;

/** A running controller. Its state is not divided by key. */
final class Controller extends Derived {
  private final OperatorFactory<ControllerOperator> operators;

  Controller(
      Store store,
      CatalogEntry entry,
      OperatorFactory<ControllerOperator> operators,
      JobOptions options) {
    super(store, entry, operators.program, List.of(), operators, options);
    this.operators = operators;
  }

  static RowsRelation systemTable(Catalog catalog) {
    Schema columns =
        Schema.of(
            text("name"),
            text("status"),
            text("notice"),
            text("last_error"),
            number("node_count"),
            number("decision_count"),
            number("advice_count"),
            new Column("compliance", DataType.DOUBLE),
            number("snapshot_offset"),
            number("memory_bytes"));
    return SystemTables.of("controllers", columns, catalog, Controller.class, Controller::describe);
  }

  private void describe(BatchBuilder rows) {
    JobStats stats = stats();
    ControllerReport report = operators.newest().report();
    rows.addRow(
        relation().name(),
        stats.status(),
        Strings.emptyToNull(String.join(" ", report.notices())),
        stats.lastError(),
        report.nodeCount(),
        report.decisionCount(),
        stats.outputCount(),
        report.compliance(),
        stats.snapshotOffset(),
        stats.memoryBytes());
  }
}

package dev.tufa.adapter.catalog;

import static dev.tufa.adapter.catalog.SystemTables.text;

import dev.tufa.adapter.relation.Feed;
import dev.tufa.adapter.relation.RowsRelation;
import dev.tufa.storage.job.Job;
import dev.tufa.storage.job.JobStatus;
import dev.tufa.storage.log.StreamLog;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.BatchBuilder;
import dev.tufa.streaming.batch.Schema;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Tufa's own trouble: as it is now, and as incidents in the shape of an alert's rows. Nothing here
 * waits for a rule. Thread-safe.
 */
public final class Troubles {
  /** The key columns of {@link #log()}. */
  public static final List<String> KEYS = List.of("kind", "name");

  private static final Schema COLUMNS =
      Schema.of(text("kind"), text("name"), text("status"), text("severity"), text("cause"));

  private final Catalog catalog;
  private final DiskSpace disk = new DiskSpace();
  private final TroubleIncidents incidents;
  private volatile boolean closed;

  /** {@code unknown} has the subjects that have only just started, and may yet show trouble. */
  private record Survey(List<Trouble> troubles, Set<String> unknown) {}

  Troubles(Catalog catalog) {
    this.catalog = catalog;
    incidents = new TroubleIncidents(catalog.store());
  }

  /** Begins to raise and clear incidents. Every stored object has been opened. */
  void start() {
    catalog.store().watch(this::update);
  }

  void close() {
    closed = true;
  }

  private synchronized void update() {
    Survey survey = survey();
    if (!closed) {
      incidents.update(survey.troubles, survey.unknown, catalog.surroundings().clock().millis());
    }
  }

  public List<Trouble> current() {
    return survey().troubles;
  }

  /** The raises and clears: time, the {@link #KEYS}, state, since, severity and details. */
  public StreamLog log() {
    return incidents.log();
  }

  /** The rows that raised the open incidents. */
  public List<@Nullable Object[]> openRaises() {
    return incidents.openRaises();
  }

  private Survey survey() {
    Survey survey = new Survey(new ArrayList<>(), new HashSet<>());
    addConnectors(survey);
    Set<String> listed = new HashSet<>(survey.troubles.stream().map(Trouble::subject).toList());
    for (Listing listing : catalog.scope().listings()) {
      String kind = listing.kind().toLowerCase(Locale.ROOT);
      Job job = catalog.store().findJob(listing.entry()).orElse(null);
      if (listing.object() instanceof Broken broken) {
        if (!listed.contains(listing.describe())) {
          survey.troubles.add(new Trouble(kind, listing.name(), "stopped", broken.lastError()));
        }
      } else if (job != null) {
        if (!job.isStatusKnown()) {
          survey.unknown.add(listing.describe());
        }
        JobStatus status = job.status();
        if (!status.isWell()) {
          survey.troubles.add(
              new Trouble(kind, listing.name(), status.word(), String.valueOf(status.cause())));
        }
      }
    }
    catalog
        .store()
        .compactionFailures()
        .forEach(
            (name, cause) ->
                survey.troubles.add(new Trouble("compaction", name, "degraded", cause)));
    Path folder = catalog.surroundings().dataFolder();
    if (folder != null) {
      disk.check(folder).ifPresent(survey.troubles::add);
    }
    return survey;
  }

  /** Sources and sinks come from another module, and are known here by their table. */
  private void addConnectors(Survey survey) {
    if (!(catalog.scope().systemTables().get("connectors") instanceof RowsRelation table)) {
      return;
    }
    try (Feed feed = table.rows().get()) {
      for (Batch rows = feed.next(); rows != null; rows = feed.next()) {
        for (int row = 0; row < rows.size(); row++) {
          Trouble each = troubleOf(table.schema(), rows.row(row));
          if (each.status().equals("starting")) {
            survey.unknown.add(each.subject());
          } else if (!each.status().equals("running")) {
            survey.troubles.add(each);
          }
        }
      }
    }
  }

  private static Trouble troubleOf(Schema columns, @Nullable Object[] row) {
    List<String> texts =
        Stream.of("kind", "name", "status", "last_error")
            .map(column -> Objects.toString(row[columns.indexOf(column)], ""))
            .toList();
    return new Trouble(texts.get(0), texts.get(1), texts.get(2), texts.get(3));
  }

  /** {@code sys.troubles} and {@code sys.trouble_incidents}. */
  List<RowsRelation> tables() {
    return List.of(
        new RowsRelation("troubles", COLUMNS, this::rows),
        new RowsRelation("trouble_incidents", TroubleIncidents.COLUMNS, incidents::history));
  }

  private Feed rows() {
    long start = System.nanoTime();
    for (Listing listing : catalog.scope().listings()) {
      catalog
          .store()
          .findJob(listing.entry())
          .ifPresent(job -> SystemTables.catchUp(catalog.store(), job, start));
    }
    BatchBuilder rows = new BatchBuilder(COLUMNS);
    for (Trouble each : current()) {
      rows.addRow(each.kind(), each.name(), each.status(), each.severity(), each.cause());
    }
    return Feed.of(rows.build());
  }
}

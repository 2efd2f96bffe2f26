package dev.tufa.server.console;

import static java.util.Objects.requireNonNull;

import dev.tufa.adapter.catalog.Listing;
import dev.tufa.adapter.notice.Notice;
import dev.tufa.storage.job.Problem;
import dev.tufa.storage.log.ReadPosition;
import dev.tufa.storage.log.StreamLog;
import dev.tufa.storage.store.Store;
import dev.tufa.streaming.batch.Schema;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What each sink did with the raise and the clear of one incident, judged by its place in its log.
 */
final class Deliveries {
  /** The property of a sink for all alerts that names the hidden log which it reads. */
  private static final String JOURNAL = "journal";

  record Request(String rule, @Nullable Map<String, @Nullable String> key, long since) {}

  enum Outcome {
    DELIVERED,
    WAITING,
    REJECTED,
    /** The sink is past it, but was started or restarted since, and keeps no list of rows. */
    PASSED
  }

  record Step(String state, Outcome outcome, @Nullable String cause) {}

  /**
   * @param steps empty if the incident was kept from the sink
   */
  record Delivery(
      String sink, String type, String status, @Nullable String lastError, List<Step> steps) {}

  private Deliveries() {}

  static List<Delivery> answer(Visit visit, Request request) {
    Rule alert = Rule.named(visit.scope, request.rule);
    Map<String, @Nullable String> key = request.key == null ? Map.of() : request.key;
    List<Delivery> deliveries = new ArrayList<>();
    String sinks =
        "SELECT name, type, status, last_error, row_count FROM sys.connectors WHERE kind = 'sink'";
    for (@Nullable Object[] row : visit.catalog.query(visit.scope, sinks)) {
      Listing sink = visit.scope.find(String.valueOf(row[0])).orElse(null);
      StreamLog log = sink == null ? null : logOf(visit.catalog.store(), sink, alert);
      if (sink == null || log == null) {
        continue;
      }
      Map<String, @Nullable String> wanted =
          log == alert.derived().logForSinks()
              ? key
              : Map.of("name", alert.name(), "key", Notice.label(key));
      deliveries.add(
          new Delivery(
              sink.name(),
              Objects.toString(row[1], ""),
              String.valueOf(row[2]),
              (String) row[3],
              steps(visit, sink, log, (Long) requireNonNull(row[4]), wanted, request.since)));
    }
    return deliveries;
  }

  /** Null if the sink does not cover the alert. */
  private static @Nullable StreamLog logOf(Store store, Listing sink, Rule alert) {
    String journal = sink.entry().definition().properties().get(JOURNAL);
    if (journal == null) {
      return sink.dependencies().contains(alert.name()) ? alert.derived().logForSinks() : null;
    }
    return store.entries().stream()
        .filter(entry -> entry.definition().isHidden() && entry.definition().name().equals(journal))
        .map(store::log)
        .findFirst()
        .orElse(null);
  }

  private static List<Step> steps(
      Visit visit,
      Listing sink,
      StreamLog log,
      long rowsSinceStart,
      Map<String, @Nullable String> wanted,
      long since) {
    long position = log.holds().position(sink.entry().id()).map(ReadPosition::offset).orElse(0L);
    boolean sawEveryRow = sink.entry().definition().properties().containsKey(JOURNAL);
    Findings findings = new Findings(log.schema(), 0, List.of());
    List<Problem> problems = visit.catalog.store().problems(sink.entry());
    List<Step> steps = new ArrayList<>();
    Findings.scan(
        visit,
        log,
        wanted,
        (row, offset) -> {
          if (!Objects.equals(findings.of(row).since(), since)) {
            return;
          }
          String cause = rejection(problems, log.schema(), row);
          Outcome passed =
              sawEveryRow || offset >= position - rowsSinceStart
                  ? Outcome.DELIVERED
                  : Outcome.PASSED;
          steps.add(
              new Step(
                  findings.text(row, "state"),
                  cause != null ? Outcome.REJECTED : offset >= position ? Outcome.WAITING : passed,
                  cause));
        });
    return steps;
  }

  /** A rejected row is listed as its values, which may be cut short. */
  private static @Nullable String rejection(
      List<Problem> problems, Schema schema, @Nullable Object[] row) {
    String text =
        IntStream.range(0, row.length)
            .mapToObj(i -> Objects.toString(Keys.text(schema.type(i), row[i]), "NULL"))
            .collect(Collectors.joining(", "));
    String start = text.substring(0, Math.min(text.length(), 500));
    return problems.stream()
        .filter(problem -> problem.text().startsWith(start))
        .map(Problem::cause)
        .findFirst()
        .orElse(null);
  }
}

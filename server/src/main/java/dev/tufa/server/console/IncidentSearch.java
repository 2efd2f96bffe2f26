package dev.tufa.server.console;

import dev.tufa.adapter.notice.Incidents;
import dev.tufa.adapter.notice.Notice;
import dev.tufa.adapter.parse.SqlText;
import dev.tufa.server.console.Findings.Finding;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The incidents of all alerts, filtered, sorted and a page at a time. */
final class IncidentSearch {
  private static final Map<String, Integer> RANKS =
      Map.of("critical", 0, "fatal", 0, "warning", 2, "minor", 2, "info", 3, "low", 3);

  /** That of {@code error}, and of any word that is not known. */
  private static final int OTHER_RANK = 1;

  private static final Comparator<AlertIncident> NEWEST =
      Comparator.comparingLong(AlertIncident::since)
          .reversed()
          .thenComparing(incident -> incident.alert().name())
          .thenComparing(incident -> Notice.label(incident.raise().key()));
  private static final Comparator<AlertIncident> WORST =
      Comparator.<AlertIncident, Boolean>comparing(incident -> incident.clear() != null)
          .thenComparingInt(incident -> rank(incident.severity()))
          .thenComparing(incident -> !incident.isUnhandled())
          .thenComparing(NEWEST);

  /**
   * An empty text or a null picks all.
   *
   * @param state open, unhandled, acknowledged, shelved, past or all
   */
  record Request(
      String state,
      String search,
      String severity,
      String rule,
      String source,
      @Nullable Map<String, @Nullable String> key,
      @Nullable Long since,
      boolean newestFirst,
      int offset,
      int limit) {}

  /**
   * @param where picks the key in ALTER ALERT
   */
  record Item(
      String rule,
      String ruleSql,
      String source,
      Map<String, @Nullable String> key,
      String where,
      long since,
      String severity,
      int rank,
      String message,
      String details,
      @Nullable Finding clear,
      @Nullable Long shelvedUntil,
      Incidents.@Nullable Acknowledgement acknowledgement) {}

  /**
   * All but {@code total} and {@code items} is about every open incident, whatever was asked.
   *
   * @param behind the alerts that have much left to read
   */
  record Answer(
      long total,
      List<Item> items,
      Map<String, Long> counts,
      Map<String, Long> openByRule,
      Set<String> severities,
      List<String> behind) {}

  private IncidentSearch() {}

  static Answer answer(Visit visit, Request request) {
    Page<AlertIncident> page =
        new Page<>(request.offset, request.limit, request.newestFirst ? NEWEST : WORST);
    Predicate<AlertIncident> wanted = filter(request);
    Set<String> severities = new TreeSet<>();
    Consumer<AlertIncident> offer =
        incident -> {
          severities.add(incident.severity());
          if (wanted.test(incident)) {
            page.add(incident);
          }
        };
    Map<String, Long> counts = new HashMap<>();
    Map<String, Long> openByRule = new TreeMap<>();
    List<Rule> alerts = Rule.all(visit.scope).stream().filter(Rule::isAlert).toList();
    for (Rule alert : alerts) {
      List<AlertIncident> open = AlertIncident.open(visit, alert);
      openByRule.put(alert.name(), (long) open.size());
      for (AlertIncident incident : open) {
        Stream.of("open", "critical", "unhandled", "acknowledged", "shelved")
            .filter(state -> isIn(state, incident))
            .forEach(state -> counts.merge(state, 1L, Long::sum));
        offer.accept(incident);
      }
      if (Set.of("past", "all").contains(request.state) && picks(request.rule, alert.name())) {
        AlertIncident.replay(visit, alert, request.key == null ? Map.of() : request.key, offer);
      }
    }
    return new Answer(
        page.total(),
        page.items().stream().map(IncidentSearch::describe).toList(),
        counts,
        openByRule,
        severities,
        alerts.stream().filter(AlertIncident::isBehind).map(Rule::name).toList());
  }

  private static Predicate<AlertIncident> filter(Request request) {
    Predicate<String> search = Keys.search(request.search);
    return incident ->
        isIn(request.state, incident)
            && picks(request.rule, incident.alert().name())
            && picks(request.source, incident.alert().source())
            && picks(request.severity, incident.severity())
            && (request.key == null || request.key.equals(incident.raise().key()))
            && (request.since == null || request.since == incident.since())
            && (request.search.isBlank() || search.test(words(incident)));
  }

  private static String words(AlertIncident incident) {
    return String.join(
        " ",
        incident.alert().name(),
        Notice.label(incident.raise().key()),
        incident.severity(),
        incident.message());
  }

  private static boolean picks(String wanted, String text) {
    return wanted.isEmpty() || wanted.equalsIgnoreCase(text);
  }

  private static boolean isIn(String state, AlertIncident incident) {
    return switch (state) {
      case "all" -> true;
      case "past" -> incident.clear() != null;
      case "critical" -> incident.clear() == null && rank(incident.severity()) == 0;
      case "unhandled" -> incident.isUnhandled();
      case "acknowledged" -> incident.isAcknowledged();
      case "shelved" -> incident.isShelved();
      default -> incident.clear() == null;
    };
  }

  private static int rank(String severity) {
    return RANKS.getOrDefault(severity.toLowerCase(Locale.ROOT), OTHER_RANK);
  }

  private static Item describe(AlertIncident incident) {
    Rule alert = incident.alert();
    Incidents.Open handling = incident.handling();
    return new Item(
        alert.name(),
        SqlText.name(alert.name()),
        alert.source(),
        incident.raise().key(),
        Keys.condition(alert.derived().relation(), incident.raise().key()),
        incident.since(),
        incident.severity(),
        rank(incident.severity()),
        incident.message(),
        incident.raise().details(),
        incident.clear(),
        handling == null ? null : handling.shelvedUntil(),
        handling == null ? null : handling.acknowledgement());
  }
}

package dev.tufa.bench.soak;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Checks the rules' rows, and what their sinks have made of them, up to a moment. */
record Deliveries(Plant plant, Sensors sensors, Pager pager, Faults faults, long endMillis) {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final String WEBHOOK = "incidents at the webhook, in order and at least once";

  /** What a webhook may send again after a crash. */
  private static final int REPEATS = 100;

  void check(int kills) throws IOException, SQLException {
    List<JsonNode> paged = pager.received();
    List<JsonNode> firsts = paged.stream().distinct().toList();
    int repeats = paged.size() - firsts.size();
    System.err.printf("The webhook has %d rows and %d repeats%n", firsts.size(), repeats);
    faults.add(
        WEBHOOK,
        0,
        "The webhook has too many repeats",
        repeats > REPEATS * kills ? List.of(Integer.toString(repeats)) : List.of());
    for (Rule rule : Rule.all()) {
      List<String> saved = saved(rule);
      if (rule.kind() == Rule.Kind.LEARNED) {
        checkTurns(rule, saved);
      } else {
        faults.compare(
            "rules' rows in their file sinks, exactly once",
            rule.file(),
            beforeEnd(rule.expected(sensors)),
            saved);
      }
      checkKept(rule, saved);
      if (rule.isAlert()) {
        checkPaged(rule, saved, firsts);
      }
    }
  }

  private List<String> saved(Rule rule) throws IOException {
    Path file = plant.data().resolve("files").resolve(rule.file());
    List<String> rows = new ArrayList<>();
    String text = Files.exists(file) ? Files.readString(file) : "";
    // The sink may be in the middle of a line.
    for (String line : text.substring(0, text.lastIndexOf('\n') + 1).lines().toList()) {
      JsonNode row = JSON.readTree(line);
      rows.add(row(row, row.get("device").asText()));
    }
    return beforeEnd(rows);
  }

  private static String row(JsonNode row, String device) {
    long millis = Instant.parse(row.get("time").asText()).toEpochMilli();
    return Rule.row(millis, device, row.path("state").textValue());
  }

  private List<String> beforeEnd(List<String> rows) {
    return rows.stream().filter(row -> millis(row) < endMillis).toList();
  }

  private static long millis(String row) {
    return Long.parseLong(row.substring(0, row.indexOf(' ')));
  }

  /** Each key's incidents are raised and cleared in turn. */
  private void checkTurns(Rule rule, List<String> saved) {
    Set<String> open = new HashSet<>();
    List<String> wrong = new ArrayList<>();
    for (String row : saved) {
      String key = row.substring(row.indexOf(' '), row.lastIndexOf(' '));
      if (!(row.endsWith("RAISED") ? open.add(key) : open.remove(key))) {
        wrong.add(row);
      }
    }
    faults.add(
        "incidents of learned rules, raised and cleared in turn",
        saved.size(),
        rule.name() + " has out of turn",
        wrong);
  }

  /** The rule itself still has the rows that are too young for its retention. */
  private void checkKept(Rule rule, List<String> saved) throws SQLException {
    long from = System.currentTimeMillis() - (Plant.RETENTION_MINUTES - 1) * 60_000L;
    List<String> kept =
        plant.rows(
            "SELECT unix_millis(time), device, %s FROM %s"
                .formatted(rule.isAlert() ? "state" : "'EVENT'", rule.name()));
    faults.compare(
        "rules' stored rows",
        rule.name(),
        saved.stream().filter(row -> millis(row) >= from).toList(),
        beforeEnd(kept).stream().filter(row -> millis(row) >= from).toList());
  }

  private static String device(JsonNode paged) {
    JsonNode keys = paged.get("key_values");
    try {
      return (keys.isTextual() ? JSON.readTree(keys.asText()) : keys).get("device").asText();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void checkPaged(Rule rule, List<String> saved, List<JsonNode> firsts) {
    List<String> paged =
        beforeEnd(
            firsts.stream()
                .filter(row -> row.get("name").asText().equals(rule.name()))
                .map(row -> row(row, device(row)))
                .toList());
    faults.compare(WEBHOOK, "For " + rule.name() + " the webhook", saved, paged);
    if (!saved.equals(paged) && Set.copyOf(saved).equals(Set.copyOf(paged))) {
      faults.add(WEBHOOK, 0, "The webhook has in another order", List.of(rule.name()));
    }
  }
}

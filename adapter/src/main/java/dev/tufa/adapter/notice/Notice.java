package dev.tufa.adapter.notice;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * One row, as something to tell a person.
 *
 * @param rule the name of the rule or the stream that it comes from
 * @param keys the text of each key column, in their order
 * @param time in milliseconds, as is {@code since}
 * @param details a JSON object
 * @param stream the stream whose chart shows it, if there is one
 * @param row the whole row as a JSON object
 * @param isGathered whether the row is in the columns that all alerts share, and not in its rule's
 */
public record Notice(
    String rule,
    Map<String, @Nullable String> keys,
    State state,
    long time,
    long since,
    @Nullable String severity,
    String details,
    String message,
    @Nullable String stream,
    String row,
    boolean isGathered) {

  /** The names that {@link #values} has for every notice. */
  public static final List<String> NAMES =
      List.of("name", "key", "state", "raised", "cleared", "severity", "time", "since", "details");

  private static final ObjectMapper JSON = new ObjectMapper();

  public enum State {
    RAISED,
    CLEARED,
    /** Says again that an incident is open. */
    REMINDER,
    /** A row that begins no incident, such as a detector's. */
    EVENT
  }

  /** The same for all that is told of one key of one rule, and of one metric of a detector. */
  public String id() {
    String metric = state == State.EVENT ? object(row).path("anomaly_string").asText() : "";
    ObjectNode key = JSON.createObjectNode();
    keys.forEach(key::put);
    return digest(rule.toLowerCase(Locale.ROOT) + key + metric);
  }

  /** The same from an incident's raise to its clear, and for no other incident. */
  public String incidentId() {
    return state == State.EVENT ? id() : digest(id() + since);
  }

  /** Tells texts apart without keeping them. */
  public static String digest(String text) {
    return UUID.nameUUIDFromBytes(text.getBytes(StandardCharsets.UTF_8)).toString();
  }

  /** As in {@code sys.open_alerts}: "host=db1, disk=sda". */
  public String key() {
    return label(keys);
  }

  public static String label(Map<String, @Nullable String> keys) {
    return keys.entrySet().stream()
        .map(key -> key.getKey() + "=" + Objects.requireNonNullElse(key.getValue(), "NULL"))
        .collect(joining(", "));
  }

  public Notice withState(State other) {
    return new Notice(
        rule, keys, other, time, since, severity, details, message, stream, row, isGathered);
  }

  public Notice withSeverity(@Nullable String other) {
    return new Notice(
        rule, keys, state, time, since, other, details, message, stream, row, isGathered);
  }

  public Notice withMessage(String other) {
    return new Notice(
        rule, keys, state, time, since, severity, details, other, stream, row, isGathered);
  }

  /** As if it had begun just now, so that it is no incident that is known. */
  public Notice startingAt(long now) {
    return new Notice(
        rule, keys, state, now, now, severity, details, message, stream, row, isGathered);
  }

  /** The end of this incident, for a reason other than its rule's condition. */
  public Notice ended(long now, String reason) {
    String why = JSON.createObjectNode().put("reason", reason).toString();
    Notice clear =
        new Notice(
            rule,
            keys,
            State.CLEARED,
            Math.max(now, time),
            since,
            severity,
            why,
            "",
            stream,
            row,
            isGathered);
    return clear.withMessage(Sentences.of(clear, ""));
  }

  /**
   * What a template may name, in lower case. In a rule's own row, its names come before the fixed
   * ones: the keys, then the details.
   */
  public Map<String, JsonNode> values() {
    ObjectNode columns = object(row);
    ObjectNode measured = object(details);
    ObjectNode all =
        columns
            .deepCopy()
            .put("name", rule)
            .put("key", key())
            .put("state", state.name())
            .put("raised", state != State.CLEARED)
            .put("cleared", state == State.CLEARED)
            .put("severity", severity)
            .put("time", Instant.ofEpochMilli(time).toString())
            .put("since", Instant.ofEpochMilli(since).toString())
            .set("details", measured);
    if (isGathered) {
      all.put("message", message);
    } else {
      all.setAll(measured.isEmpty() && state == State.EVENT ? columns : measured);
      all.setAll(columns.retain(keys.keySet()));
    }
    Map<String, JsonNode> values = new HashMap<>();
    all.properties()
        .forEach(value -> values.put(value.getKey().toLowerCase(Locale.ROOT), value.getValue()));
    return values;
  }

  /** Empty for a text that is no JSON object, as a plain stream's column may hold. */
  public static ObjectNode object(String json) {
    try {
      return JSON.readTree(json) instanceof ObjectNode object ? object : JSON.createObjectNode();
    } catch (JsonProcessingException e) {
      return JSON.createObjectNode();
    }
  }
}

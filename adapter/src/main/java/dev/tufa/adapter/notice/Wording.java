package dev.tufa.adapter.notice;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.JsonNode;
import dev.tufa.adapter.parse.WithClause;
import dev.tufa.formats.text.JsonRows;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.BatchBuilder;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.batch.Values;
import dev.tufa.streaming.time.KeyClock;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Makes notices of the rows of a rule or a stream. Rows with the columns {@code state} and {@code
 * since} are the raises and clears of incidents.
 *
 * @param timeColumn -1 if there is none
 * @param stream the stream whose chart shows the rows, if there is one
 * @param labels the members that {@code details} may have
 * @param condition gives, from a row's values, the part of the rule that made it; it may be empty
 * @param message what the rule has in place of the usual sentence
 */
public record Wording(
    String name,
    Schema schema,
    int timeColumn,
    List<String> keys,
    @Nullable String stream,
    List<String> labels,
    Function<Map<String, JsonNode>, String> condition,
    @Nullable Template message) {

  public static final String MESSAGE = "message";

  /** An object of the catalog that has words of its own for its rows. */
  public interface Source {
    Wording wording();
  }

  /** For rows of which nothing is known but their columns. */
  public static Wording plain(
      String name, Schema schema, int timeColumn, List<String> keys, @Nullable String stream) {
    return new Wording(name, schema, timeColumn, keys, stream, List.of(), values -> "", null);
  }

  /** With what a rule knows of its rows, and with its option {@code message}, which is checked. */
  public Wording ofRule(
      Collection<String> labels,
      Function<Map<String, JsonNode>, String> condition,
      WithClause options) {
    Wording usual =
        new Wording(name, schema, timeColumn, keys, stream, List.copyOf(labels), condition, null);
    Template own =
        options
            .text(MESSAGE)
            .map(
                text ->
                    new Template(
                        text,
                        usual.names(),
                        expected -> options.invalid(MESSAGE, "must be " + expected)))
            .orElse(null);
    return new Wording(name, schema, timeColumn, keys, stream, usual.labels, condition, own);
  }

  /** What a template over these rows may name. */
  public List<String> names() {
    return Stream.of(keys, labels, schema.names(), Notice.NAMES)
        .flatMap(List::stream)
        .distinct()
        .toList();
  }

  public boolean hasIncidents() {
    return schema.indexOf("state") >= 0 && schema.indexOf("since") >= 0;
  }

  /** The notices of rows that have their time, given as stored values. */
  public List<Notice> notices(List<@Nullable Object[]> rows) {
    BatchBuilder batch = new BatchBuilder(schema);
    rows.forEach(batch::addRow);
    return notices(batch.build(), 0);
  }

  /** {@code now} dates a row that has no time. */
  public List<Notice> notices(Batch rows, long now) {
    JsonRows objects = new JsonRows(schema);
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    List<Notice> notices = new ArrayList<>();
    try (JsonGenerator json = JsonRows.generator(bytes)) {
      for (int row = 0; row < rows.size(); row++) {
        bytes.reset();
        objects.writeObject(json, rows, row);
        json.flush();
        Notice bare = bare(rows.row(row), bytes.toString(StandardCharsets.UTF_8), now);
        notices.add(bare.withMessage(messageOf(bare)));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return notices;
  }

  private Notice bare(@Nullable Object[] row, String json, long now) {
    Map<String, @Nullable String> key = new LinkedHashMap<>();
    keys.forEach(column -> key.put(column, text(row, column)));
    long time = millis(row, timeColumn, now);
    Notice.State state =
        !hasIncidents()
            ? Notice.State.EVENT
            : "CLEARED".equals(text(row, "state")) ? Notice.State.CLEARED : Notice.State.RAISED;
    return new Notice(
        name,
        key,
        state,
        time,
        hasIncidents() ? millis(row, schema.indexOf("since"), time) : time,
        text(row, "severity"),
        Objects.requireNonNullElse(text(row, "details"), "{}"),
        "",
        stream,
        json,
        false);
  }

  /** A row that lacks a value of the rule's message, as a forgotten key's does, gets the usual. */
  private String messageOf(Notice notice) {
    Map<String, JsonNode> values = notice.values();
    if (message != null) {
      AtomicBoolean lacking = new AtomicBoolean();
      String text =
          message.fill(
              values,
              (value, before) -> {
                lacking.compareAndSet(false, value.isMissingNode());
                return Sentences.value(value);
              });
      if (!lacking.get() && !text.isBlank()) {
        return text;
      }
    }
    return Sentences.of(
        notice, notice.state() == Notice.State.CLEARED ? "" : condition.apply(values));
  }

  private @Nullable String text(@Nullable Object[] row, String column) {
    int index = schema.indexOf(column);
    Object value = index < 0 ? null : row[index];
    return value == null ? null : Values.format(schema.type(index), value);
  }

  private long millis(@Nullable Object[] row, int column, long absent) {
    return column >= 0 && schema.type(column).isTime() && row[column] instanceof Long units
        ? units * KeyClock.millisPerUnit(schema.type(column))
        : absent;
  }
}

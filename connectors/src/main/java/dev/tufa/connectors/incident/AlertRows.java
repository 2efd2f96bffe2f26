package dev.tufa.connectors.incident;

import static dev.tufa.adapter.catalog.SystemTables.text;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tufa.adapter.notice.Notice;
import dev.tufa.adapter.notice.Wording;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Schema;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The columns in which the incidents of all alerts, whatever their keys, reach one sink. */
public final class AlertRows {
  public static final Schema COLUMNS =
      Schema.of(
          new Column("time", DataType.TIMESTAMP),
          text("name"),
          text("key"),
          text("state"),
          new Column("since", DataType.TIMESTAMP),
          text("severity"),
          text("details"),
          text("message"),
          text("stream_name"),
          text("key_values"));

  /** What tells one incident from another at the same time. */
  public static final List<Integer> KEYS = List.of(1, 2);

  static final Wording PLAIN = Wording.plain("", COLUMNS, 0, List.of(), null);

  private AlertRows() {}

  static @Nullable Object[] of(Notice notice) {
    ObjectNode keys = JsonNodeFactory.instance.objectNode();
    notice.keys().forEach(keys::put);
    return new @Nullable Object[] {
      notice.time(),
      notice.rule(),
      notice.key(),
      notice.state().name(),
      notice.since(),
      notice.severity(),
      notice.details(),
      notice.message(),
      notice.stream(),
      keys.toString()
    };
  }

  static List<Notice> notices(Batch rows) {
    return PLAIN.notices(rows, 0).stream().map(AlertRows::restored).toList();
  }

  static Notice notice(@Nullable Object[] row) {
    return restored(PLAIN.notices(Collections.<@Nullable Object[]>singletonList(row)).get(0));
  }

  private static Notice restored(Notice plain) {
    ObjectNode row = Notice.object(plain.row());
    Map<String, @Nullable String> keys = new LinkedHashMap<>();
    Notice.object(row.path("key_values").asText())
        .properties()
        .forEach(key -> keys.put(key.getKey(), key.getValue().textValue()));
    return new Notice(
        row.path("name").asText(),
        keys,
        plain.state(),
        plain.time(),
        plain.since(),
        plain.severity(),
        plain.details(),
        row.path("message").asText(),
        row.path("stream_name").textValue(),
        plain.row(),
        true);
  }
}

package dev.tufa.connectors.webhook;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tufa.adapter.notice.Notice;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Sorts a notice's values for Alertmanager. Labels say which alert it is, so they come from the
 * columns that stay the same through an incident. The other columns are annotations.
 *
 * @param keyColumns the columns that become labels; null for the notice's keys
 */
record AlertLabels(Map<String, String> fixed, @Nullable List<String> keyColumns) {
  private static final Set<String> ALWAYS = Set.of("severity", "anomaly_string");

  /** An alert with its labels and annotations. */
  ObjectNode of(Notice notice) {
    ObjectNode alert = JsonNodeFactory.instance.objectNode();
    ObjectNode labels = alert.putObject("labels").put("alertname", notice.rule());
    fixed.forEach((name, value) -> labels.put(labelName(name), value));
    ObjectNode annotations = alert.putObject("annotations").put("summary", notice.message());
    Collection<String> keys = Objects.requireNonNullElse(keyColumns, notice.keys().keySet());
    Set<String> taken = new HashSet<>();
    labels.fieldNames().forEachRemaining(taken::add);
    int place = 0;
    for (Map.Entry<String, @Nullable String> column : columns(notice).entrySet()) {
      String name = labelName(column.getKey());
      name = taken.add(name) ? name : name + "_" + place;
      place++;
      if (column.getValue() != null) {
        boolean isLabel = keys.contains(column.getKey()) || ALWAYS.contains(column.getKey());
        (isLabel ? labels : annotations).put(name, column.getValue());
      }
    }
    return alert;
  }

  private static Map<String, @Nullable String> columns(Notice notice) {
    Map<String, @Nullable String> columns = new LinkedHashMap<>();
    for (Map.Entry<String, JsonNode> column : Notice.object(notice.row()).properties()) {
      JsonNode value = column.getValue();
      columns.put(
          column.getKey(),
          value.isNull() ? null : value.isContainerNode() ? value.toString() : value.asText());
    }
    columns.putAll(notice.keys());
    if (notice.state() == Notice.State.CLEARED) {
      // An incident that is withdrawn has only the row of its raise.
      columns.replace("state", notice.state().name());
    }
    return columns;
  }

  private static String labelName(String name) {
    return name.replaceAll("\\W", "_").replaceFirst("^(\\d|$)", "_$1");
  }
}

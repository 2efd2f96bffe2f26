package dev.tufa.connectors.sink;

import dev.tufa.adapter.session.FileAccess;
import dev.tufa.connectors.incident.Subject;
import dev.tufa.formats.text.Settings;
import dev.tufa.streaming.batch.Schema;
import java.net.URI;
import java.time.InstantSource;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a sink is made from.
 *
 * @param id unique in the world, and the same across restarts
 * @param name the sink's own
 * @param origin the name of the stream that it reads
 * @param keyColumns what tells one sensor from another, as far as the stream's definition says
 * @param libraries where users' JDBC drivers are
 * @param console where people reach the console, if that is known
 */
public record SinkSetup(
    String id,
    String name,
    String origin,
    Schema schema,
    List<Integer> keyColumns,
    Subject subject,
    Settings options,
    FileAccess files,
    ClassLoader libraries,
    InstantSource clock,
    @Nullable URI console) {

  public SinkSetup withId(String other) {
    return new SinkSetup(
        other,
        name,
        origin,
        schema,
        keyColumns,
        subject,
        options,
        files,
        libraries,
        clock,
        console);
  }

  /** The columns that an option lists, or else the fallback. */
  public List<Integer> columns(String option, List<Integer> fallback) {
    String list = options.find(option);
    if (list == null) {
      return fallback;
    }
    List<Integer> columns =
        Pattern.compile(",").splitAsStream(list).map(String::strip).map(schema::indexOf).toList();
    if (columns.contains(-1)) {
      throw options.invalid(option, "a list of the columns " + String.join(", ", schema.names()));
    }
    return columns;
  }
}

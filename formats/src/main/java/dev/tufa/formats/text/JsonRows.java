package dev.tufa.formats.text;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.core.io.SerializedString;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.Schema;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;

/** Writes rows as JSON objects, with times in ISO 8601 and UTC. Not thread-safe. */
public final class JsonRows {
  private static final JsonFactory FACTORY =
      JsonFactory.builder()
          .enable(StreamWriteFeature.USE_FAST_DOUBLE_WRITER)
          .disable(StreamWriteFeature.AUTO_CLOSE_TARGET)
          .build()
          .setRootValueSeparator(null);

  private final Schema schema;
  private final SerializedString[] names;
  private final TimestampText[] times;

  public JsonRows(Schema schema) {
    this.schema = schema;
    names =
        ColumnNames.distinct(schema.names()).stream()
            .map(SerializedString::new)
            .toArray(SerializedString[]::new);
    times = new TimestampText[schema.size()];
    Arrays.setAll(times, i -> TimestampText.iso());
  }

  /** A generator of UTF-8 that never closes the stream. */
  public static JsonGenerator generator(OutputStream out) throws IOException {
    return FACTORY.createGenerator(out);
  }

  public void writeObject(JsonGenerator json, Batch rows, int row) throws IOException {
    json.writeStartObject();
    for (int i = 0; i < names.length; i++) {
      json.writeFieldName(names[i]);
      if (rows.column(i).isNull(row)) {
        json.writeNull();
        continue;
      }
      switch (schema.type(i).kind()) {
        case DOUBLE -> json.writeNumber(rows.doubles(i).values[row]);
        case INTEGER, BIGINT -> json.writeNumber(rows.longs(i).values[row]);
        case VARCHAR -> json.writeString(rows.texts(i).text(row));
        case TIMESTAMP -> json.writeString(times[i].format(rows.longs(i).values[row]));
        default -> JsonValues.write(json, schema.type(i), rows.column(i).get(row));
      }
    }
    json.writeEndObject();
  }
}

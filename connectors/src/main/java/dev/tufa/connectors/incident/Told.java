package dev.tufa.connectors.incident;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tufa.adapter.notice.Notice;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.jspecify.annotations.Nullable;

/**
 * The incidents that a receiver was told of, and not of their end. It is saved with the offset that
 * it belongs to, as a JSON array of the raises, gzipped and in Base64. Not thread-safe.
 */
public final class Told {
  private static final ObjectMapper JSON =
      new ObjectMapper(
          JsonFactory.builder()
              .streamReadConstraints(
                  StreamReadConstraints.builder().maxStringLength(Integer.MAX_VALUE).build())
              .build());

  private final Map<String, Notice> raises = new LinkedHashMap<>();
  private @Nullable String text;

  /** From its {@link #text}. */
  public Told(String saved) {
    text = saved;
    if (!saved.isEmpty()) {
      try (GZIPInputStream in =
          new GZIPInputStream(new ByteArrayInputStream(Base64.getDecoder().decode(saved)))) {
        List.of(JSON.readValue(in, Notice[].class)).forEach(raise -> raises.put(raise.id(), raise));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  public void add(Notice notice) {
    if (notice.state() == Notice.State.RAISED) {
      raises.put(notice.id(), notice);
      text = null;
    } else if (notice.state() == Notice.State.CLEARED && raises.remove(notice.id()) != null) {
      text = null;
    }
  }

  /** The raise that was told for a notice's key. */
  public @Nullable Notice find(Notice notice) {
    return raises.get(notice.id());
  }

  /** Whether this very incident was told, with this severity. */
  public boolean has(Notice raise) {
    Notice told = find(raise);
    return told != null
        && told.since() == raise.since()
        && Objects.equals(told.severity(), raise.severity());
  }

  public List<Notice> raises() {
    return List.copyOf(raises.values());
  }

  /** Empty if nothing is open. */
  public String text() {
    if (text == null) {
      ByteArrayOutputStream bytes = new ByteArrayOutputStream();
      try (GZIPOutputStream out = new GZIPOutputStream(bytes)) {
        JSON.writeValue(out, raises.values());
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      text = raises.isEmpty() ? "" : Base64.getEncoder().encodeToString(bytes.toByteArray());
    }
    return text;
  }
}

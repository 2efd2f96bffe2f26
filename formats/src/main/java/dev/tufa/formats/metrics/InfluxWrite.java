package dev.tufa.formats.metrics;

import dev.tufa.streaming.error.TufaException;
import it.unimi.dsi.fastutil.ints.Int2ObjectMap;
import it.unimi.dsi.fastutil.ints.Int2ObjectOpenHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/** Reads the body of one of InfluxDB's write requests. An invalid line spoils no other. */
public final class InfluxWrite {
  private static final int FAULT_BYTES = 64;

  private final LineProtocol line = new LineProtocol();
  private final Function<String, Measurement.Target> targets;
  private final Room room;
  private final Utf8Texts names;
  private final Int2ObjectMap<Measurement> bySpelling = new Int2ObjectOpenHashMap<>();
  private final Map<String, Measurement> byName = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  private InfluxWrite(Function<String, Measurement.Target> targets, Room room) {
    this.targets = targets;
    this.room = room;
    names = new Utf8Texts(room);
  }

  /**
   * The measurements that have a valid line.
   *
   * @param nowMillis the time of lines that have none
   * @param targets gives a measurement's stream, or throws if its lines can go nowhere
   */
  public static List<Measurement> read(
      byte[] body,
      TimeUnit precision,
      long nowMillis,
      Function<String, Measurement.Target> targets,
      Room room,
      Receipt receipt) {
    InfluxWrite write = new InfluxWrite(targets, room);
    LineProtocol line = write.line;
    line.start(body, 0, body.length);
    while (line.hasNext()) {
      try {
        line.next();
        write.addLine(precision, nowMillis);
      } catch (Malformed e) {
        room.take(FAULT_BYTES);
        receipt.refuse(
            1, () -> "Line %d, '%s': %s".formatted(line.lineNumber(), line.excerpt(), e.why()));
      }
    }
    write.byName.values().forEach(Measurement::finish);
    return write.byName.values().stream().filter(rows -> rows.size() > 0).toList();
  }

  private void addLine(TimeUnit unit, long nowMillis) throws Malformed {
    long aMilli = unit.convert(1, TimeUnit.MILLISECONDS);
    if (!line.hasTime()) {
      measurement().add(line, nowMillis, 0);
    } else if (aMilli <= 1) {
      measurement().add(line, Times.checked(unit.toMillis(line.time())), 0);
    } else {
      long millis = Times.checked(Math.floorDiv(line.time(), aMilli));
      measurement().add(line, millis, (int) unit.toNanos(line.time() - millis * aMilli));
    }
  }

  private Measurement measurement() throws Malformed {
    int code = names.code(line.text, line.starts[0], line.ends[0]);
    Measurement known = bySpelling.get(code);
    if (known != null) {
      return known;
    }
    String name = names.text(code);
    if (name.length() > Measurement.MAX_NAME_CHARS) {
      throw new Malformed(
          "The measurement's name is over " + Measurement.MAX_NAME_CHARS + " characters.");
    }
    Measurement found = byName.get(name);
    if (found == null) {
      found = new Measurement(name, target(name), room);
      byName.put(name, found);
    }
    bySpelling.put(code, found);
    return found;
  }

  private Measurement.Target target(String name) throws Malformed {
    try {
      return targets.apply(name);
    } catch (TufaException e) {
      throw new Malformed(String.valueOf(e.getMessage()));
    }
  }
}

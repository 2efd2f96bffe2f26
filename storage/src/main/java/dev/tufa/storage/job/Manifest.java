package dev.tufa.storage.job;

import dev.tufa.storage.disk.Records;
import dev.tufa.storage.log.LogPosition;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Describes one snapshot, and is the last of its blobs to be written. A job's snapshots are
 * numbered from 1; blob (number, 0) is the manifest, and (number, 1...) are its chunks of keys.
 *
 * @param base the full snapshot to which this one, with those between, adds the keys that changed
 * @param chainBytes the size of those additions
 * @param format that of the keys' bytes
 * @param states the ids of the states, which the chunks give by their places in this list. Format 1
 *     had only places, so there the ids are empty.
 */
record Manifest(
    long number,
    long base,
    int chunks,
    long baseBytes,
    long chainBytes,
    LogPosition position,
    int format,
    List<String> states,
    Map<String, String> facts) {

  /** The place of the problem lists among a pipeline's states. */
  static final int PROBLEMS = -1;

  /** Format 1 began its description of the pipeline so. */
  private static final Pattern STATE_COUNT = Pattern.compile("(\\d{1,6}) states of ");

  private static final String FORMAT = "format ";

  static long series(long owner) {
    return -owner;
  }

  void write(DataOutput out) throws IOException {
    out.writeLong(number);
    out.writeLong(base);
    out.writeInt(chunks);
    out.writeLong(baseBytes);
    out.writeLong(chainBytes);
    position.write(out);
    Records.writeText(out, FORMAT + format);
    Records.writeMap(out, facts);
    out.writeInt(states.size());
    for (String id : states) {
      Records.writeText(out, id);
    }
  }

  static Manifest read(DataInput in) throws IOException {
    long number = in.readLong();
    long base = in.readLong();
    int chunks = in.readInt();
    long baseBytes = in.readLong();
    long chainBytes = in.readLong();
    LogPosition position = LogPosition.read(in);
    String label = Records.readText(in);
    Map<String, String> facts = Records.readMap(in);
    List<String> states = new ArrayList<>();
    Matcher counted = STATE_COUNT.matcher(label);
    int format = counted.lookingAt() ? 1 : Integer.parseInt(label.substring(FORMAT.length()));
    if (format == 1) {
      states.addAll(Collections.nCopies(Integer.parseInt(counted.group(1)), ""));
      facts.put(PipelineFactory.BEGAN_IN_FORMAT_ONE, "");
    } else {
      for (int left = in.readInt(); left > 0; left--) {
        states.add(Records.readText(in));
      }
    }
    return new Manifest(
        number, base, chunks, baseBytes, chainBytes, position, format, states, facts);
  }
}

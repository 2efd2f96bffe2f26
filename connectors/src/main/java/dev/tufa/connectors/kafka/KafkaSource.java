package dev.tufa.connectors.kafka;

import dev.tufa.connectors.source.Intake;
import dev.tufa.connectors.source.Messages;
import dev.tufa.connectors.source.NameParts;
import dev.tufa.connectors.source.Source;
import dev.tufa.formats.text.Settings;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** Reads every partition of a topic, merged by time, and stores its offsets with the rows. */
public final class KafkaSource implements Source {
  private final KafkaOptions kafka;
  private final Messages messages;
  private final boolean fromLatest;
  private final int keyColumn;
  private final @Nullable NameParts keyParts;
  private final boolean merges;

  public KafkaSource(Settings options, Messages messages, ClassLoader libraries) {
    kafka = KafkaOptions.of(options, libraries);
    this.messages = messages;
    fromLatest = options.choice("start", "earliest", "latest").equals("latest");
    keyColumn = messages.column(options, "key_column");
    String pattern = options.find("key_pattern");
    keyParts = pattern == null ? null : messages.nameParts(pattern);
    if (keyParts != null) {
      keyParts.check(options, "key_pattern");
    }
    merges = options.flag("merge_partitions", true);
  }

  /** Whether its partitions are merged, for which one receiver must read them all. */
  public boolean merges() {
    return merges;
  }

  @Override
  public void check() {
    ClientSettings.checkForSource(kafka.settings().keySet());
  }

  @Override
  public String address() {
    return kafka.address();
  }

  @Override
  public Receiver open(Intake intake) throws InterruptedException {
    return open(intake, partition -> true);
  }

  /** Reads only a share of the partitions, and leaves the others to other receivers. */
  public Receiver open(Intake intake, IntPredicate share) throws InterruptedException {
    KafkaReceiver receiver =
        new KafkaReceiver(
            kafka, new RecordDecoder(messages, keyColumn, keyParts), merges, intake, share);
    try {
      receiver.start(fromLatest);
      return receiver;
    } catch (RuntimeException | InterruptedException e) {
      receiver.close();
      throw e;
    }
  }
}

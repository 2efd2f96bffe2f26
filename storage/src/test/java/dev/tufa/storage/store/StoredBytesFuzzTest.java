package dev.tufa.storage.store;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import dev.tufa.storage.disk.Blob;
import dev.tufa.storage.disk.Storage;
import dev.tufa.storage.job.JobOptions;
import dev.tufa.storage.log.HistoryReader;
import dev.tufa.streaming.error.TufaException;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Overwrites stored bytes and gives them good checksums, to reach the parsers behind those. The
 * answers may then be wrong, but every failure is one of ours, and nothing hangs or fills the heap.
 */
class StoredBytesFuzzTest {
  private static final int MAX_SERIES = 8;
  private static final long MAX_ALLOCATED_BYTES = 200 << 20;

  @TempDir Path root;

  @Test
  void nonsenseWithAGoodChecksumIsRefusedOrReadable() throws IOException {
    Path original = root.resolve("original");
    try (Plant plant = Plant.at(original)) {
      plant.derive("out", "in").start(Tally.factory(), Plant.snapshotEvery(30));
      for (int i = 0; i < 4; i++) {
        plant.addMany(40, 5);
        plant.job("out").command("clear");
        plant.rows("out");
      }
    }
    int refused = 0;
    for (int seed = 0; seed < Integer.getInteger("tufa.fuzz", 150); seed++) {
      Path copy = Files.createDirectory(root.resolve("copy" + seed));
      Files.copy(original.resolve("tufa.db"), copy.resolve("tufa.db"));
      spoil(copy, new Random(seed * 7919L));
      long before = allocatedBytes();
      try (Plant plant = Plant.at(copy)) {
        readAll(plant.store);
      } catch (TufaException e) {
        refused++;
      } catch (RuntimeException | OutOfMemoryError e) {
        throw new AssertionError("Seed " + seed, e);
      }
      assertThat(allocatedBytes() - before).as("seed %d", seed).isLessThan(MAX_ALLOCATED_BYTES);
    }
    assertThat(refused).isGreaterThan(20);
  }

  private static void readAll(Store store) {
    for (CatalogEntry entry : store.entries()) {
      store.findJob(entry).ifPresent(job -> job.start(Tally.factory(), JobOptions.DEFAULT));
      store.catchUp(store.log(entry), () -> false);
      HistoryReader rows = store.log(entry).history();
      for (int batches = 0; rows.next() != null; batches++) {
        assertThat(batches).isLessThan(100);
      }
    }
  }

  private static long allocatedBytes() {
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    return Arrays.stream(threads.getThreadAllocatedBytes(threads.getAllThreadIds())).sum();
  }

  private static void spoil(Path folder, Random random) {
    try (Storage storage = Storage.open(folder)) {
      if (random.nextInt(3) == 0) {
        Map<String, byte[]> records = new TreeMap<>(storage.takeRecords(""));
        String name = List.copyOf(records.keySet()).get(random.nextInt(records.size()));
        byte[] value = spoilt(records.get(name), random);
        storage.commit(transaction -> transaction.put(name, out -> out.write(value)));
      } else {
        spoilBlob(storage, random);
      }
    }
  }

  private static void spoilBlob(Storage storage, Random random) {
    List<Map.Entry<Long, Blob>> blobs = new ArrayList<>();
    for (long series = -MAX_SERIES; series <= MAX_SERIES; series++) {
      for (Blob blob = storage.next(series, Blob.Key.FIRST, true);
          blob != null;
          blob = storage.next(series, blob.key(), true)) {
        blobs.add(Map.entry(series, blob));
      }
    }
    Map.Entry<Long, Blob> chosen = blobs.get(random.nextInt(blobs.size()));
    long series = chosen.getKey();
    Blob blob = chosen.getValue();
    boolean inHeader =
        blob.body().length == 0 || (blob.header().length > 0 && random.nextBoolean());
    byte[] header = inHeader ? spoilt(blob.header(), random) : blob.header();
    byte[] body = inHeader ? blob.body() : spoilt(blob.body(), random);
    Blob.Key key = blob.key();
    storage.commit(
        transaction -> {
          transaction.removeBlobs(series, new Blob.Key(key.major(), key.minor() - 1), key);
          transaction.putBlob(series, key, out -> out.write(header), () -> body);
        });
  }

  /** Counts and lengths are mostly near the start. */
  private static byte[] spoilt(byte[] bytes, Random random) {
    if (bytes.length == 0 || random.nextInt(8) == 0) {
      return Arrays.copyOf(bytes, random.nextInt(bytes.length + 2));
    }
    byte[] changed = bytes.clone();
    int at = random.nextInt(Math.min(bytes.length, 8 << random.nextInt(8)));
    changed[at] = (byte) new int[] {0x7f, 0xff, 0, random.nextInt(256)}[random.nextInt(4)];
    return changed;
  }
}

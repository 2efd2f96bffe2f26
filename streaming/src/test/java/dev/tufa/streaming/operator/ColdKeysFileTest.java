package dev.tufa.streaming.operator;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tufa.streaming.memory.MappedFile;
import dev.tufa.streaming.memory.SpillFile;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@link ColdKeys} against a map. */
class ColdKeysFileTest {
  @TempDir Path folder;

  private ColdKeys open() {
    return new ColdKeys(() -> new MappedFile(SpillFile.forKeys(folder)));
  }

  private static ColdKeys.Entry entry(String key, byte[] state, long deadline) {
    byte[] bytes = key.getBytes(UTF_8);
    return new ColdKeys.Entry(bytes, state, deadline, ColdKeys.hash(bytes), true, false);
  }

  @Test
  void keysAreFoundByNameAndByDeadlineThroughCompactions() {
    Random random = new Random(1);
    Map<String, ColdKeys.Entry> expected = new HashMap<>();
    Set<String> undrained = new HashSet<>();
    ColdKeys keys = open();
    Set<ColdKeys> files = new HashSet<>();
    for (int step = 1; step <= 12_000; step++) {
      String name = "k" + random.nextInt(500);
      ColdKeys.Entry taken = keys.take(name.getBytes(UTF_8));
      ColdKeys.Entry known = expected.remove(name);
      assertThat(taken == null ? null : taken.state())
          .isEqualTo(known == null ? null : known.state());
      assertThat(taken != null && taken.isChanged()).isEqualTo(undrained.remove(name));
      byte[] state = new byte[random.nextInt(3000)];
      random.nextBytes(state);
      long deadline = random.nextBoolean() ? Long.MAX_VALUE : step + random.nextInt(400);
      expected.put(name, entry(name, state, deadline));
      undrained.add(name);
      keys.add(expected.get(name));
      if (step % 50 == 0) {
        long clock = step;
        for (ColdKeys.Entry due :
            expected.values().stream()
                .filter(each -> each.deadline() <= clock)
                .sorted(ColdKeys.DUE_ORDER)
                .toList()) {
          assertThat(keys.takeDue(clock).key()).isEqualTo(due.key());
          expected.remove(new String(due.key(), UTF_8));
        }
        assertThat(keys.takeDue(clock)).isNull();
        undrained.retainAll(expected.keySet());
        keys = keys.compacted();
        files.add(keys);
      }
      if (step % 170 == 0) {
        Set<String> drained = new HashSet<>();
        keys.drain(false, (key, bytes) -> drained.add(new String(key, UTF_8)));
        assertThat(drained).isEqualTo(undrained);
        undrained.clear();
      }
    }
    assertThat(files).hasSizeGreaterThan(2);
    assertThat(keys.size()).isEqualTo(expected.size());
    keys.close();
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void theIndexGrowsAndLosesNoKeyWhenOthersAreTaken() {
    int count = 400_000;
    try (ColdKeys keys = open()) {
      for (int i = 0; i < count; i++) {
        keys.add(entry("k" + i, new byte[0], Long.MAX_VALUE));
      }
      int found = 0;
      for (int i = 0; i < 2 * count; i++) {
        found += keys.take(("k" + i).getBytes(UTF_8)) == null ? 0 : 1;
      }
      assertThat(found).isEqualTo(count);
      assertThat(keys.size()).isZero();
    }
  }
}

package dev.tufa.server.security;

import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.Base64;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;

/** A password as it is stored: {@code pbkdf2-sha256$ITERATIONS$SALT$HASH}. */
record PasswordHash(int iterations, String salt, String hash) {
  private static final int ITERATIONS = 600_000;
  private static final Pattern TEXT =
      Pattern.compile("pbkdf2-sha256\\$([1-9]\\d{0,7})\\$([\\w-]+)\\$([\\w-]+)");

  private static final String DECOYS = randomSalt();

  /** Matches nothing, and takes as long to say so as any other. */
  static final PasswordHash NONE = new PasswordHash(ITERATIONS, "none", "none");

  static PasswordHash of(String password) {
    String salt = randomSalt();
    return new PasswordHash(ITERATIONS, salt, derive(password, salt, ITERATIONS));
  }

  /** For a name that is no user's. Like a real one, it has the same salt at every login. */
  static PasswordHash decoyFor(String name) {
    return new PasswordHash(
        ITERATIONS, derive(name, DECOYS, 1).substring(0, DECOYS.length()), derive("", DECOYS, 1));
  }

  private static String randomSalt() {
    byte[] bytes = new byte[16];
    new SecureRandom().nextBytes(bytes);
    return encode(bytes);
  }

  static Optional<PasswordHash> parse(String text) {
    Matcher parts = TEXT.matcher(text);
    return parts.matches()
        ? Optional.of(
            new PasswordHash(Integer.parseInt(parts.group(1)), parts.group(2), parts.group(3)))
        : Optional.empty();
  }

  boolean matches(String password) {
    return MessageDigest.isEqual(
        derive(password, salt, iterations).getBytes(StandardCharsets.UTF_8),
        hash.getBytes(StandardCharsets.UTF_8));
  }

  /** A cheap digest, by which a password that has matched once is recognised in memory. */
  String fingerprint(String password) {
    return derive(password, hash, 1);
  }

  private static String derive(String password, String salt, int iterations) {
    try {
      PBEKeySpec spec =
          new PBEKeySpec(
              password.toCharArray(), salt.getBytes(StandardCharsets.UTF_8), iterations, 256);
      return encode(
          SecretKeyFactory.getInstance("PBKDF2WithHmacSHA256").generateSecret(spec).getEncoded());
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  private static String encode(byte[] bytes) {
    return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
  }

  String toText() {
    return "pbkdf2-sha256$" + iterations + "$" + salt + "$" + hash;
  }
}

package dev.tufa.server.security;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.Base64;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The server's side of one login by SCRAM-SHA-256 (RFC 5802), without channel binding. A stored
 * hash is what that calls the salted password.
 */
public final class Scram {
  private static final Pattern FIRST =
      Pattern.compile("([ny],,)(n=[^,]*+,r=([!-+\\--~]++)(?:,.*+)?)");
  private static final Pattern LAST = Pattern.compile("(.*),p=([A-Za-z0-9+/]{43}=)");
  private static final SecureRandom RANDOM = new SecureRandom();

  private final Logins logins;
  private final String name;
  private final @Nullable User user;
  private final PasswordHash password;
  private final String opening;
  private final String challenge;
  private final String expectedStart;
  private byte[] transcript = {};

  public Scram(Logins logins, String name, String firstMessage) {
    Matcher first = FIRST.matcher(firstMessage);
    if (!first.matches()) {
      throw new TufaException(ErrorCode.ACCESS_DENIED, "The login does not follow SCRAM.");
    }
    this.logins = logins;
    this.name = name;
    user = logins.find(name);
    password = user == null ? PasswordHash.decoyFor(name) : user.password();
    byte[] random = new byte[18];
    RANDOM.nextBytes(random);
    String nonce = first.group(3) + base64(random);
    opening = first.group(2);
    challenge =
        "r="
            + nonce
            + ",s="
            + base64(password.salt().getBytes(UTF_8))
            + ",i="
            + password.iterations();
    expectedStart = "c=" + base64(first.group(1).getBytes(UTF_8)) + ",r=" + nonce;
  }

  public String challenge() {
    return challenge;
  }

  /** Checks the client's proof, and throws if it is wrong. */
  public Logins.Login logIn(String lastMessage, String client) {
    Matcher last = LAST.matcher(lastMessage);
    boolean proven = last.matches() && last.group(1).equals(expectedStart);
    if (proven) {
      transcript = String.join(",", opening, challenge, expectedStart).getBytes(UTF_8);
      byte[] key = key("Client Key");
      byte[] proof = hmac(Hashing.sha256().hashBytes(key).asBytes(), transcript);
      for (int i = 0; i < proof.length; i++) {
        proof[i] ^= key[i];
      }
      proven = MessageDigest.isEqual(proof, Base64.getDecoder().decode(last.group(2)));
    }
    return logins.admit(name, user, proven, client);
  }

  /** Shows the client, after its login, that the server knows its password too. */
  public String signature() {
    return "v=" + base64(hmac(key("Server Key"), transcript));
  }

  private byte[] key(String purpose) {
    return hmac(Base64.getUrlDecoder().decode(password.hash()), purpose.getBytes(UTF_8));
  }

  private static byte[] hmac(byte[] key, byte[] message) {
    return Hashing.hmacSha256(key).hashBytes(message).asBytes();
  }

  private static String base64(byte[] bytes) {
    return Base64.getEncoder().encodeToString(bytes);
  }
}

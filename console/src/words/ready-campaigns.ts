import { WORTH } from "../../../src/adapters/channels/email/coupon-words.ts";

const capLine = (words: string): string =>
  `{% if coupon.percent and coupon.amount %}\n${words}{{ coupon.amount | money }}{% endif %}`;
const CODE = "{{ coupon.code }}";

const HELLO = 'Hello {{ name | default: "there" }},';
const EXPIRY = '{{ coupon.expires_at | date: "%B %-d" }}';
const letter = (title: string, text: string): { title: string; body: string } => ({
  title,
  body: `${HELLO}\n\n${text}`,
});

export const readyEn = {
  starters: {
    birthday: {
      name: "birthday",
      title: "Birthday",
      about: "A coupon on each member's birthday, once a year. It runs every morning.",
      segment: "Choose one with all members and their birthdays.",
    },
    welcome: {
      name: "welcome",
      title: "Welcome series",
      about: "A first coupon, a reminder after three days, and a note of thanks after a week.",
      segment: "Choose one with new members only.",
    },
    winBack: {
      name: "win-back",
      title: "Win-back",
      about: "A larger coupon for members who stopped buying, with a holdout that measures it.",
      segment: "Choose one with members who have not ordered for a while.",
    },
    cart: {
      name: "abandoned-cart",
      title: "Abandoned cart",
      about: "A small coupon an hour after your shop reports a cart, unless the member has ordered.",
      segment: "",
    },
    blank: {
      name: "campaign",
      title: "Something else",
      about: "One coupon and one message, to make your own.",
      segment: "You can choose later.",
    },
  },
  couponLines: `Your code: ${CODE}\nUse it by ${EXPIRY}.${capLine("Largest discount: ")}`,
  texts: {
    birthday: letter(
      "Happy birthday!",
      `We hope that you have a wonderful day. Here is ${WORTH} off to help you celebrate.`,
    ),
    welcome: letter(
      `Welcome! Here is ${WORTH} off`,
      `Thank you for joining us. Take ${WORTH} off your first order.`,
    ),
    reminder: letter("Your coupon is still waiting", `You still have ${WORTH} off to spend.`),
    thanks: letter(
      "Thank you for being with us",
      "It has been a week since you joined. If you have any question, we are glad to help.",
    ),
    comeback: letter(
      "We have missed you",
      `It has been a while. Take ${WORTH} off an order of {{ coupon.min_spend | money }} or more.`,
    ),
    cart: letter(
      "You left something in your cart",
      `Your cart is still there. Finish your order with ${WORTH} off.`,
    ),
    offer: letter("A coupon for you", `Here is ${WORTH} off your next order.`),
  },
};

const SAMA = '{{ name | default: "お客" }}様';
const KIGEN = '{{ coupon.expires_at | date: "%-m月%-d日" }}';
const tegami = (title: string, text: string): { title: string; body: string } => ({
  title,
  body: `${SAMA}\n\n${text}`,
});

export const readyJa: typeof readyEn = {
  starters: {
    birthday: {
      name: "誕生日クーポン",
      title: "誕生日",
      about: "誕生日を迎えた会員に、年1回クーポンを贈ります。毎朝自動で配信します。",
      segment: "誕生日の項目がある、全会員のセグメントを選びます。",
    },
    welcome: {
      name: "入会特典",
      title: "ウェルカムシリーズ",
      about: "入会時にクーポン、3日後にリマインド、1週間後にお礼を送ります。",
      segment: "新規会員だけのセグメントを選びます。",
    },
    winBack: {
      name: "休眠会員向け",
      title: "休眠会員の掘り起こし",
      about: "しばらく購入のない会員に特別なクーポンを贈り、非配信グループと比べて効果を測ります。",
      segment: "しばらく注文のない会員のセグメントを選びます。",
    },
    cart: {
      name: "カゴ落ち",
      title: "カゴ落ち",
      about: "ショップから通知を受けた1時間後、まだ注文がなければクーポンを送ります。",
      segment: "",
    },
    blank: {
      name: "キャンペーン",
      title: "自由に作成",
      about: "クーポン1枚とメッセージ1通から始めます。",
      segment: "あとから選ぶこともできます。",
    },
  },
  couponLines: `クーポンコード：${CODE}\n有効期限：${KIGEN}${capLine("割引上限：")}`,
  texts: {
    birthday: tegami(
      "お誕生日おめでとうございます",
      `素敵なお誕生日になりますように。\n感謝を込めて、${WORTH}割引のクーポンをお贈りします。`,
    ),
    welcome: tegami(
      "ご入会ありがとうございます",
      `ご入会を記念して、初回のお買い物に使える${WORTH}割引のクーポンをお贈りします。`,
    ),
    reminder: tegami(
      "クーポンのご利用はお済みですか",
      `先日お贈りした${WORTH}割引のクーポンは、まだお使いいただけます。`,
    ),
    thanks: tegami(
      "いつもありがとうございます",
      "ご入会から1週間が経ちました。\nご不明な点がございましたら、お気軽にお問い合わせください。",
    ),
    comeback: tegami(
      "特別なクーポンをご用意しました",
      `ご無沙汰しております。\n{{ coupon.min_spend | money }}以上のお買い物で使える、${WORTH}割引のクーポンをご用意しました。`,
    ),
    cart: tegami(
      "カートに商品が残っています",
      `お買い忘れはございませんか。\nよろしければ、${WORTH}割引のクーポンをお使いください。`,
    ),
    offer: tegami("クーポンをお届けします", `次回のお買い物に使える${WORTH}割引のクーポンをお贈りします。`),
  },
};

// The container adaptors, std::forward_list and std::valarray. All are stored as lists.
#pragma once

#include <hitchless/core/formatter.hpp>

#include <algorithm>
#include <forward_list>
#include <queue>
#include <stack>
#include <utility>
#include <valarray>

namespace hitchless {

namespace detail {

/// Names the protected members of an adaptor.
template <class Adaptor>
struct Opened : Adaptor {
  static auto& container_of(auto& adaptor) { return adaptor.*&Opened::c; }
  static auto& order_of(Adaptor& adaptor) { return adaptor.*&Opened::comp; }
};

template <class Adaptor>
struct AdaptorFormatter {
  using List = typename Adaptor::container_type;

  static const List& to_saved(const Adaptor& adaptor) {
    return Opened<Adaptor>::container_of(adaptor);
  }
  static void from_saved(List list, Adaptor& adaptor) {
    Opened<Adaptor>::container_of(adaptor) = std::move(list);
  }
};

/// Gives a valarray the members of a list: one that is being saved, or else its own.
template <class T>
struct ValarrayList {
  const std::valarray<T>* saved = nullptr;
  std::valarray<T> own{};

  const T* data() const { return size() != 0 ? &held()[0] : nullptr; }
  T* data() { return own.size() != 0 ? &own[0] : nullptr; }
  std::size_t size() const { return held().size(); }
  const T* begin() const { return data(); }
  T* begin() { return data(); }
  const T* end() const { return std::next(begin(), static_cast<std::ptrdiff_t>(size())); }
  const std::valarray<T>& held() const { return saved != nullptr ? *saved : own; }
};

}  // namespace detail

template <class T>
HITCHLESS_LIST(own.resize, detail::ValarrayList<T>)

template <class T, class ItsAllocator>
HITCHLESS_LIST(resize, std::forward_list<T, ItsAllocator>)

template <class T, class List>
struct Formatter<std::stack<T, List>> : detail::AdaptorFormatter<std::stack<T, List>> {};

template <class T, class List>
struct Formatter<std::queue<T, List>> : detail::AdaptorFormatter<std::queue<T, List>> {};

/// The heap as it lies, since that decides which of two equal elements comes out first.
template <class T, class List, class Order>
struct Formatter<std::priority_queue<T, List, Order>>
    : detail::AdaptorFormatter<std::priority_queue<T, List, Order>> {
  using Queue = std::priority_queue<T, List, Order>;

  static void from_saved(List list, Queue& queue) {
    const Order& order = detail::Opened<Queue>::order_of(queue);
    // It was saved as another container, or its order has changed since.
    if (!std::is_heap(list.begin(), list.end(), order))
      std::make_heap(list.begin(), list.end(), order);
    detail::Opened<Queue>::container_of(queue) = std::move(list);
  }
};

template <class T>
struct Formatter<std::valarray<T>> {
  static detail::ValarrayList<T> to_saved(const std::valarray<T>& values) { return {&values}; }
  static void from_saved(detail::ValarrayList<T> list, std::valarray<T>& values) {
    values = std::move(list.own);
  }
};

}  // namespace hitchless
